#include "arch/arm_thumb.h"

#define SP 13
#define LR 14
#define LONGEST_SEARCH 4096
#define LONGEST_PROLOGUE 64

/* Instructions are little-endian even on a big-endian ARM. */
static u32 halfword(const struct code_image *image, u64 address)
{
	struct bytes code = image_bytes_at(image, address);

	return code.size < 2 ? 0 : (u32)code.data[1] << 8 | code.data[0];
}

static bool is_wide(u32 first)
{
	return first >= 0xe800;
}

bool arm_call_ends_at(const struct code_image *image, u64 address)
{
	u32 first = halfword(image, address - 4), second = halfword(image, address - 2);
	u32 arm = second << 16 | first;

	return (second & 0xff87) == 0x4780 || ((first & 0xf800) == 0xf000 && second >= 0xc000) ||
	       (address % 4 == 0 && ((arm & 0x0f000000) == 0x0b000000 || arm >> 25 == 0x7d ||
	                             (arm & 0x0ffffff0) == 0x012fff30));
}

/* The registers that a push at the address saves, or 0. */
static u32 pushed_at(const struct code_image *image, u64 address)
{
	u32 first = halfword(image, address), second = halfword(image, address + 2);

	if ((first & 0xfe00) == 0xb400)
		return (first & 0xff) | (first & 0x100 ? 1U << LR : 0);
	if (first == 0xe92d)
		return second & 0x5fff;
	return first == 0xf84d && (second & 0x0fff) == 0x0d04 ? 1U << (second >> 12) : 0;
}

/* How far another instruction at the address lowers the stack pointer. */
static i32 reserved_at(const struct code_image *image, u64 address)
{
	u32 first = halfword(image, address), second = halfword(image, address + 2);
	u32 immediate = (first & 0x400) << 1 | (second & 0x7000) >> 4 | (second & 0xff);
	bool to_sp = (second & 0x8f00) == 0x0d00;

	if ((first & 0xff80) == 0xb080)
		return (i32)(first & 0x7f) * 4;
	if ((first & 0xffbf) == 0xed2d && (second & 0x0e00) == 0x0a00)
		return (i32)(second & 0xff) * 4;
	if ((first & 0xfbff) == 0xf2ad && to_sp)
		return (i32)immediate;
	if ((first & 0xfbff) != 0xf1ad || !to_sp)
		return 0;
	/* This form holds a byte, or else a byte rotated to the right. */
	if (immediate < 0x100)
		return (i32)immediate;
	u32 rotation = immediate >> 7;

	return rotation < 16 ? 0 : (i32)((0x80 | (immediate & 0x7f)) << (32 - rotation));
}

/* A new thread starts in code that calls its function and then the exit system call. */
static bool exits_at(const struct code_image *image, u64 address)
{
	return halfword(image, address) == 0xf04f && halfword(image, address + 2) == 0x0701 &&
	       halfword(image, address + 4) == 0xdf00;
}

static u64 find_prologue(const struct code_site *site)
{
	if (site->function_start)
		return site->function_start;
	for (u64 at = site->address & ~(u64)1; at && site->address - at < LONGEST_SEARCH; at -= 2)
		if (pushed_at(&site->image, at) & 1U << LR &&
		    !is_wide(halfword(&site->image, at - 2)))
			return at;
	return 0;
}

bool thumb_rule(const struct code_site *site, struct rule *rule)
{
	const struct code_image *image = &site->image;
	u64 start = find_prologue(site);

	if (exits_at(image, site->address + 1)) {
		*rule = (struct rule){.kind = RULE_OUTERMOST};
		return true;
	}
	*rule = (struct rule){.return_register = LR,
	                      .cfa = register_plus(SP, 0),
	                      .trust = site->function_start ? RULE_GUESSED
	                                                    : RULE_GUESSED_FOR_CALLERS};
	for (u64 at = start; at < MIN(site->address, start + LONGEST_PROLOGUE);
	     at += is_wide(halfword(image, at)) ? 4 : 2) {
		u32 pushed = pushed_at(image, at);

		for (unsigned number = LR + 1; number--;) {
			if (pushed >> number & 1) {
				rule->cfa.offset += 4;
				rule_save_at(rule, number, -rule->cfa.offset);
			}
		}
		rule->cfa.offset += reserved_at(image, at);
	}
	return start;
}
