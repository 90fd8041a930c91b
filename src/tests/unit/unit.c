/* The parts whose corners are hard to reach through a whole capture. */
#include "tests/unit/unit.h"

#include <math.h>

#include "analysis/statistics.h"
#include "analysis/uneven_names.h"
#include "arch/arm_exidx.h"
#include "arch/signal_frame.h"
#include "base/buckets.h"
#include "base/first_equal.h"
#include "base/lines.h"
#include "base/merge.h"
#include "machine/space.h"
#include "names/tidy.h"
#include "objfile/symtab.h"
#include "symbols/open_files.h"
#include "unwind/cfi.h"

static u32 next_random(u64 *state)
{
	*state = *state * 6364136223846793005 + 1442695040888963407;
	return (u32)(*state >> 33);
}

static void spaces_equal_a_plain_array(void **unused)
{
	enum { SIZE = 3000 };
	struct module modules[4] = {0};
	struct mapping expected[SIZE] = {0};
	struct space *space = NULL;
	u64 random = 1;

	(void)unused;
	for (u64 serial = 1; serial < 1500; serial++) {
		u64 start = next_random(&random) % SIZE,
		    size = 1 + next_random(&random) % (serial % 50 ? 8 : 400);
		struct mapping mapping = {start, MIN(start + size, SIZE), serial,
		                          serial % 5 ? &modules[serial % 4] : NULL};

		space = space_add(space, mapping, serial);
		for (u64 address = mapping.start; address < mapping.end; address++)
			expected[address] = mapping;
		for (u64 address = serial % 7; address < SIZE; address += 7) {
			struct mapping found = space_find(space, address);

			assert_ptr_equal(found.module, expected[address].module);
			assert_ptr_equal(found.module, expected[found.start].module);
			assert_ptr_equal(found.module, expected[MIN(found.end, SIZE) - 1].module);
			assert_true(!found.module || found.bias == expected[address].bias);
		}
	}
	space_drop(space);
}

static void sorting_is_stable(void **unused)
{
	struct keyed items[5000];
	u64 random = 2;

	(void)unused;
	for (u64 i = 0; i < COUNT_OF(items); i++)
		items[i] = (struct keyed){(u64)(next_random(&random) % 64) << (i % 3 * 29), i};
	keyed_sort(items, COUNT_OF(items));
	for (size_t i = 1; i < COUNT_OF(items); i++)
		assert_true(
			items[i - 1].key < items[i].key ||
			(items[i - 1].key == items[i].key && items[i - 1].value < items[i].value));
}

static void shards_find_the_first_equal(void **unused)
{
	const u32 count = 50000, distinct = 17389;
	SCOPED(memory) u64 *fingerprints = NEW_ARRAY(u64, count);

	(void)unused;
	for (u32 i = 0; i < count; i++)
		fingerprints[i] = start_fingerprint(i % distinct);
	for (unsigned threads = 1; threads <= 9; threads += 4) {
		struct pool *pool = pool_create(threads);
		SCOPED(memory) u32 *firsts = find_first_equals(fingerprints, count, pool);

		pool_destroy(pool);
		for (u32 i = 0; i < count; i++)
			assert_int_equal(firsts[i], i % distinct);
	}
}

static void buckets_count_like_a_scan(void **unused)
{
	u64 random = 5;

	(void)unused;
	for (size_t count = 0; count < 600; count += 1 + count / 4) {
		SCOPED(vec) keyed_vec items = {0};

		for (size_t i = 0; i < count; i++)
			vec_push(&items, (struct keyed){4096 + next_random(&random) % 2000});
		if (count % 2) {
			items.items[0].key = 0;
			items.items[count / 2].key = UINT64_MAX;
		}
		keyed_sort(items.items, count);
		SCOPED(buckets) struct buckets buckets = buckets_of(&items);

		for (u64 key = UINT64_MAX - 1; key != 7000; key++) {
			size_t expected = 0;

			while (expected < count && items.items[expected].key <= key)
				expected++;
			assert_int_equal(buckets_count_up_to(&buckets, &items, key), expected);
		}
	}
}

static void merging_runs_is_stable(void **unused)
{
	u64 random = 3;

	(void)unused;
	for (u32 longest = 1; longest < 3000; longest *= 3) {
		SCOPED(vec) keyed_vec items = {0};
		u64 key = 0, sum = 0;

		for (u64 i = 0; i < 5000; i++) {
			key = next_random(&random) % longest ? key + next_random(&random) % 2
			                                     : next_random(&random) % 99;
			vec_push(&items, (struct keyed){key, i});
		}
		vec_merge_runs(&items);
		for (const struct keyed *item = items.items + 1; item < items.items + items.count;
		     item++) {
			assert_true(item[-1].key < item->key ||
			            (item[-1].key == item->key && item[-1].value < item->value));
			sum += item->value;
		}
		assert_int_equal(sum + items.items[0].value, 4999 * 5000 / 2);
	}
}

static void decimals_equal_those_of_printf(void **unused)
{
	u64 random = 4;

	(void)unused;
	for (unsigned i = 0; i < 100000; i++) {
		SCOPED(text) struct text found = {0}, expected = {0};
		/* Thousandths and eighths lie halfway between two roundings, or nearly. */
		double number = (next_random(&random) % 200000) / (i % 2 ? 1000.0 : 8.0);

		text_add_fixed(&found, number, i % 3);
		text_format(&expected, "%.*f", (int)(i % 3), number);
		assert_string_equal(text_string(&found), text_string(&expected));
	}
}

static void hex_numbers_end_where_strtoull_ends_them(void **unused)
{
	(void)unused;
	for (size_t at = 1; at < 16; at++) {
		for (unsigned byte = 1; byte <= UINT8_MAX; byte++) {
			char text[] = "19afAF05c7E3b2D8 t", *end;
			u64 value;

			text[at] = (char)byte;
			struct bytes rest = bytes_of(text);

			assert_true(take_hex(&rest, &value));
			assert_int_equal(value, strtoull(text, &end, 16));
			assert_ptr_equal(rest.data, end);
		}
	}
}

/* At every byte of this program's own code. */
static void plain_rules_equal_those_of_libdw(void **unused)
{
	static const struct module module = {.kind = MODULE_FILE};
	struct spool_options spooling = {0};
	SCOPED(binding) struct binding binding = {.module = &module};
	struct symbol_file *file =
		symbol_file_create("/proc/self/exe", (struct bytes){0}, &spooling);
	u64 expected_count = 0, count = 0, start = 0, end = 0;

	(void)unused;
	elf_version(EV_CURRENT);
	assert_true(symbol_file_open(file, KIND_ELF));
	const struct arch *arch = file->elf.arch;

	vec_push(&binding.candidates, (struct candidate){FOUND_BY_NAME, file, file});
	binding_choose(&binding);
	vec_each(segment, &file->elf.segments) {
		for (u64 at = segment->offset;
		     arch_has_frame_records(arch) && segment->executable &&
		     at < segment->offset + segment->size;
		     at++) {
			struct plain_rule expected = plain_rule_of(arch, cfi_rule(&binding, at));
			struct plain_row row = cfi_plain_row(&binding, arch, at);

			expected_count += expected.return_offset != 0;
			if (!row.rule.return_offset)
				continue;
			count++;
			assert_memory_equal(&row.rule, &expected, sizeof(expected));
			/* Each byte of a row gives the same row. */
			assert_true(row.before ? start == at - row.before && end == at + row.after
			                       : end < at);
			start = at - row.before;
			end = at + row.after;
		}
	}
	symbol_file_destroy(file);
	if (arch->elf_machine != EM_X86_64)
		skip();
	assert_true(count > 10000 && count > expected_count / 10 * 9);
}

static void expect_name(const char *raw, enum name_style style, const char *expected)
{
	SCOPED(text) struct text name = {0};

	tidy_name(bytes_of(raw), style, &name);
	assert_string_equal(text_string(&name), expected);
}

static void names_lose_only_their_signatures(void **unused)
{
	static const char *const names[][2] = {
		{"_ZN4SlotIFicEE4fireEc", "Slot<int (char)>::fire"},
		{"_ZN12_GLOBAL__N_11fEv", "(anonymous namespace)::f"},
		{"_ZZ1gvENKUliE_clEi", "g()::{lambda(int)#1}::operator()"},
		{"_Z2tmIdEiT_", "tm<double>"},
		{"_Z1fv.cold", "f [clone .cold]"},
		{"_RNvC4demo3run", "demo::run"},
		{"_Z99short", "_Z99short"},
		{"_ZN2rs13gr$uf6$$udf$e17h0123456789abcdefE", "rs::größe"},
		{"bool A::operator<(A const&) const", "A::operator<"},
		{"void* operator new(unsigned long)", "operator new"},
		{"A::operator()", "A::operator()"},
		{"main.(*Pool).Get", "main.(*Pool).Get"},
		{"long Work.hashLoop(int, java.lang.String)", "Work.hashLoop"},
		{"RegExp:item-(\\d+)", "RegExp:item-(\\d+)"},
		{"StubRoutines (1)", "StubRoutines (1)"},
	};

	(void)unused;
	for (size_t i = 0; i < COUNT_OF(names); i++)
		expect_name(names[i][0], NAMES_SHORT, names[i][1]);
	expect_name("_Z2tmIdEiT_", NAMES_FULL, "int tm<double>(double)");
}

static void long_names_demangle(void **unused)
{
	SCOPED(text) struct text mangled = {0}, plain = {0};

	(void)unused;
	text_add(&mangled, "_ZN");
	for (int i = 0; i < 900; i++) {
		text_add(&mangled, "4part");
		text_add(&plain, i ? "::part" : "part");
	}
	text_add(&mangled, "Ev");
	expect_name(text_string(&mangled), NAMES_SHORT, text_string(&plain));
}

static void gaps_have_no_name_and_aliases_rank(void **unused)
{
	SCOPED(symtab) struct symtab table = {0};
	const u8 global = RANK_TYPED + RANK_GLOBAL;

	(void)unused;
	vec_push(&table.symbols, (struct symbol){16, 32, (const u8 *)"__read", 0, global});
	vec_push(&table.symbols, (struct symbol){16, 32, (const u8 *)"read", 0, global});
	vec_push(&table.symbols, (struct symbol){16, 32, (const u8 *)"weak_read", 0, RANK_TYPED});
	vec_push(&table.symbols, (struct symbol){20, 24, (const u8 *)"inner", 0, global});
	symtab_finish(&table);
	assert_string_equal(symtab_find(&table, 16)->name, "read");
	assert_string_equal(symtab_find(&table, 21)->name, "inner");
	assert_string_equal(symtab_find(&table, 31)->name, "read");
	assert_null(symtab_find(&table, 32));
}

/* As `readelf -u` decodes 0x8004afb0: vsp += 20; pop {r4-r11, r14}. */
static void exidx_becomes_a_rule(void **unused)
{
	const u32 entries[] = {0x100, 0x8004afb0, 0x1f8, 1};
	struct section index = {.name = ".ARM.exidx",
	                        .address = 0x1000,
	                        .bytes = {(const u8 *)entries, sizeof(entries)}};
	struct elf_file elf = {.sections = {&index, 1, 1}};
	struct code_image image = elf_code_image(&elf);
	struct rule rule;

	(void)unused;
	assert_true(exidx_rule(&image, 0x1104, &rule));
	assert_int_equal(rule.cfa.offset, 20 + 9 * 4);
	assert_int_equal(rule.recipes[8].target, 14);
	assert_int_equal(rule.recipes[8].offset, -4);
	assert_false(exidx_rule(&image, 0x1204, &rule));
	assert_false(exidx_rule(&image, 0x10, &rule));
}

/* The kernel's signal frame has the interrupted pc 568 bytes above the stack pointer. */
static void arm64_knows_the_signal_trampoline(void **unused)
{
	static const u8 code[] = {0x1f, 0x20, 0x03, 0xd5, 0x68, 0x11,
	                          0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4};
	struct segment segment = {.address = 0x100, .size = sizeof(code), .executable = true};
	struct elf_file elf = {
		.bytes = {code, sizeof(code)}, .has_code = true, .segments = {&segment, 1, 1}};
	const struct arch *arm64 = arch_by_uname("aarch64");
	struct code_site trampoline = elf_code_site(&elf, 0x103),
			 other = elf_code_site(&elf, 0x100);
	struct rule rule;

	(void)unused;
	assert_true(signal_frame_rule(arm64, &trampoline.image, trampoline.address, &rule));
	assert_true(rule.is_signal_frame);
	assert_int_equal(rule.recipes[rule.count - 1].target, rule.return_register);
	assert_int_equal(rule.cfa.offset + rule.recipes[rule.count - 1].offset, 568);
	assert_false(signal_frame_rule(arm64, &other.image, other.address, &rule));
}

static void use_in_one_capture(struct open_files *open, struct symbol_file *file)
{
	file_vec references = {0};

	open_files_hold(open, &references, file);
	assert_true(symbol_file_open(file, KIND_PERF_MAP));
	assert_int_equal(jit_find(&file->jit, 0x1004, UINT64_MAX), 0);
	open_files_drop(open, &references);
}

static void idle_files_close_oldest_first(void **unused)
{
	struct spool_options spooling = {0};
	struct symbol_file *files[4];
	struct open_files open;
	file_vec held = {0};

	(void)unused;
	open_files_init(&open);
	open.most_idle_files = 2;
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		files[i] = symbol_file_create("map", bytes_of("1000 10 f\n"), &spooling);
		files[i]->use.is_managed = true;
	}
	open_files_hold(&open, &held, files[0]);
	for (size_t i = 0; i < COUNT_OF(files); i++)
		use_in_one_capture(&open, files[i]);
	assert_true(files[0]->opened && !files[1]->opened && files[2]->opened && files[3]->opened);

	/* A closed file opens again, and the last capture's files stay whatever their size. */
	open.most_idle_bytes = 1;
	use_in_one_capture(&open, files[1]);
	assert_true(files[0]->opened && files[1]->opened && !files[2]->opened && !files[3]->opened);

	open_files_drop(&open, &held);
	open_files_release(&open);
	for (size_t i = 0; i < COUNT_OF(files); i++)
		symbol_file_destroy(files[i]);
}

/* The values are those of any table of the normal and t distributions. */
static void statistics_equal_the_tables(void **unused)
{
	const double p_values[] = {0.04, 0.005, 0.03, 0.01};

	(void)unused;
	assert_in_range((u64)(1e4 * p_value(1.96 * 1.96, 0)), 499, 500);
	assert_in_range((u64)(1e5 * p_value(3.551 * 3.551, 40)), 97, 103);
	assert_in_range((u64)(1e3 * z_for(0.01)), 2575, 2576);
	assert_true(holm_threshold(p_values, COUNT_OF(p_values), 0.05) == 0.01);
}

static void only_unevenly_named_callers_are_found(void **unused)
{
	const struct source_mapping named[] = {
		{.name = "caller", .status = SYMBOLS_VERIFIED},
		{.name = "leaf", .status = SYMBOLS_VERIFIED},
	};
	const struct source_mapping missing[] = {
		{.name = "caller"}, {.name = "leaf"}, {.name = "never named"}};
	struct module_report modules[SIDES][3] = {
		{{&named[0], 100}, {&named[1], 100, 100}, {&missing[2], 100}},
		{{&missing[0], 100}, {&missing[1], 100, 100}, {&missing[2], 100}},
	};
	struct view_source sources[SIDES] = {
		{.health.samples = 100, .modules = {modules[BEFORE], 3}},
		{.health.samples = 100, .modules = {modules[AFTER], 3}},
	};
	const struct view before = {.sources = {&sources[BEFORE], 1}};
	const struct view after = {.sources = {&sources[AFTER], 1}};
	SCOPED(module_counts) struct module_counts counts = {0};

	module_counts_add_view(&counts, &before);
	module_counts_add_view(&counts, &after);
	SCOPED(vec) string_vec found = unevenly_named_callers(&counts);

	(void)unused;
	assert_int_equal(found.count, 1);
	assert_string_equal(found.items[0], "caller");
}

/* The values are those of scipy.stats.t. */
static void students_t_equals_scipy(void **unused)
{
	static const struct {
		double t, degrees, p;
	} cases[] = {
		{0, 3, 1},
		{0.3, 1, 0.814452842},
		{1.5, 2.5, 0.247836453},
		{2.306, 8, 0.0500003228},
		{8, 11.3, 5.5144547e-06},
		{150, 2, 4.44414817e-05},
		{30, 12, 1.17731819e-12},
		{1.7, 5000, 0.0891931197},
		{6, 300, 5.67643909e-09},
	};

	(void)unused;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		double t = cases[i].t, degrees = cases[i].degrees, p = cases[i].p;

		assert_true(fabs(student_p_value(t, degrees) / p - 1) < 1e-7);
		assert_true(t == 0 || fabs(student_t_for(p, degrees) / t - 1) < 1e-6);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spaces_equal_a_plain_array),
		cmocka_unit_test(sorting_is_stable),
		cmocka_unit_test(shards_find_the_first_equal),
		cmocka_unit_test(buckets_count_like_a_scan),
		cmocka_unit_test(merging_runs_is_stable),
		cmocka_unit_test(decimals_equal_those_of_printf),
		cmocka_unit_test(hex_numbers_end_where_strtoull_ends_them),
		cmocka_unit_test(plain_rules_equal_those_of_libdw),
		cmocka_unit_test(names_lose_only_their_signatures),
		cmocka_unit_test(long_names_demangle),
		cmocka_unit_test(gaps_have_no_name_and_aliases_rank),
		cmocka_unit_test(idle_files_close_oldest_first),
		cmocka_unit_test(exidx_becomes_a_rule),
		cmocka_unit_test(arm64_knows_the_signal_trampoline),
		cmocka_unit_test(statistics_equal_the_tables),
		cmocka_unit_test(only_unevenly_named_callers_are_found),
		cmocka_unit_test(students_t_equals_scipy),
		cmocka_unit_test(reduced_profiles_of_recordings_give_the_same_views),
		cmocka_unit_test(reduced_profiles_of_tracepoints_give_the_same_views),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
