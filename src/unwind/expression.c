#include "unwind/expression.h"

#include <dwarf.h>

#define DEEPEST_STACK 16

struct operands {
	u64 values[DEEPEST_STACK];
	size_t count;
	bool failed;
};

static void push(struct operands *operands, u64 value)
{
	if (operands->count == DEEPEST_STACK)
		operands->failed = true;
	else
		operands->values[operands->count++] = value;
}

static u64 pop(struct operands *operands)
{
	operands->failed |= !operands->count;
	return operands->count ? operands->values[--operands->count] : 0;
}

static bool combine(u8 operation, u64 a, u64 b, u64 *result)
{
	switch (operation) {
	case DW_OP_plus:
		*result = a + b;
		break;
	case DW_OP_minus:
		*result = a - b;
		break;
	case DW_OP_mul:
		*result = a * b;
		break;
	case DW_OP_and:
		*result = a & b;
		break;
	case DW_OP_or:
		*result = a | b;
		break;
	case DW_OP_xor:
		*result = a ^ b;
		break;
	case DW_OP_shl:
		*result = b < 64 ? a << b : 0;
		break;
	case DW_OP_shr:
		*result = b < 64 ? a >> b : 0;
		break;
	case DW_OP_eq:
		*result = a == b;
		break;
	case DW_OP_ne:
		*result = a != b;
		break;
	case DW_OP_ge:
		*result = (i64)a >= (i64)b;
		break;
	case DW_OP_gt:
		*result = (i64)a > (i64)b;
		break;
	case DW_OP_le:
		*result = (i64)a <= (i64)b;
		break;
	case DW_OP_lt:
		*result = (i64)a < (i64)b;
		break;
	default:
		return false;
	}
	return true;
}

static bool run_on_operands(const Dwarf_Op *op, struct operands *operands, struct stack_copy *stack)
{
	u64 top = pop(operands), value = top;

	if (op->atom == DW_OP_drop)
		return true;
	if (op->atom == DW_OP_dup) {
		push(operands, top);
	} else if (op->atom == DW_OP_swap || op->atom == DW_OP_over) {
		value = pop(operands);
		if (op->atom == DW_OP_over)
			push(operands, value);
		push(operands, top);
	} else if (op->atom == DW_OP_plus_uconst) {
		value += op->number;
	} else if (op->atom == DW_OP_deref) {
		if (!stack_read(stack, stack->word_size == 4 ? (u32)top : top, &value))
			return false;
	} else if (!combine(op->atom, pop(operands), top, &value)) {
		return false;
	}
	push(operands, value);
	return true;
}

static bool run(const Dwarf_Op *op, const struct registers *registers, u64 cfa,
                struct operands *operands, struct stack_copy *stack)
{
	u64 value;

	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
		value = (u64)(op->atom - DW_OP_lit0);
	} else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
		value = op->number;
	} else if (op->atom == DW_OP_call_frame_cfa) {
		value = cfa;
	} else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
		if (!register_read(registers, (u64)(op->atom - DW_OP_breg0), &value))
			return false;
		value += op->number;
	} else if (op->atom == DW_OP_bregx) {
		if (!register_read(registers, op->number, &value))
			return false;
		value += op->number2;
	} else {
		return op->atom == DW_OP_nop || run_on_operands(op, operands, stack);
	}
	push(operands, value);
	return true;
}

bool expression_evaluate(const struct recipe *recipe, const struct registers *registers, u64 cfa,
                         struct stack_copy *stack, u64 *result, bool *is_value)
{
	struct operands operands = {0};

	*is_value = false;
	for (i32 i = 0; i < recipe->offset; i++) {
		if (recipe->operations[i].atom == DW_OP_stack_value)
			*is_value = true;
		else if (!run(&recipe->operations[i], registers, cfa, &operands, stack))
			return false;
	}
	*result = pop(&operands);
	if (stack->word_size == 4)
		*result = (u32)*result;
	return !operands.failed;
}
