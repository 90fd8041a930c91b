AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir) $(LIBRARY_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS)
LDADD = libcoldflame.a $(LIBRARY_LIBS)

bin_PROGRAMS = coldflame
noinst_LIBRARIES = libcoldflame.a

libcoldflame_a_SOURCES = \
	base/alloc.c base/alloc.h \
	base/arena.c base/arena.h \
	base/build_id.c base/build_id.h \
	base/cursor.h \
	base/error.c base/error.h \
	base/index.c base/index.h \
	base/intern.c base/intern.h \
	base/limits.h \
	base/lines.c base/lines.h \
	base/merge.h \
	base/pattern.c base/pattern.h \
	base/pool.c base/pool.h \
	base/progress.h \
	base/sort.c base/sort.h \
	base/text.c base/text.h \
	base/types.h \
	base/vec.h \
	base/writer.c base/writer.h \
	input/archive.c input/archive.h \
	input/archive_reader.c input/archive_reader.h \
	input/blob.c input/blob.h \
	input/file_set.c input/file_set.h \
	input/input.c input/input.h \
	input/kind.c input/kind.h \
	input/new_file.c input/new_file.h \
	input/readers.c input/readers.h \
	input/spool.c input/spool.h \
	input/streams.c input/streams.h \
	input/unwrap.c input/unwrap.h \
	input/watched_file.c input/watched_file.h \
	perfdata/arch.c perfdata/arch.h \
	perfdata/capture.c perfdata/capture.h \
	perfdata/chunks.c perfdata/chunks.h \
	perfdata/condition.c perfdata/condition.h \
	perfdata/event.c perfdata/event.h \
	perfdata/features.c perfdata/features.h \
	perfdata/followers.c perfdata/followers.h \
	perfdata/format.h \
	perfdata/pmu.c perfdata/pmu.h \
	perfdata/queue.c perfdata/queue.h \
	perfdata/reader.c perfdata/reader.h \
	perfdata/record.c perfdata/record.h \
	perfdata/sample.c perfdata/sample.h \
	perfdata/scanner.c perfdata/scanner.h \
	perfdata/sideband.c perfdata/sideband.h \
	perfdata/stream.c perfdata/stream.h \
	perfdata/tracepoint.c perfdata/tracepoint.h \
	machine/machine.c machine/machine.h \
	machine/mapping_tree.c machine/mapping_tree.h \
	machine/mappings.c machine/mappings.h \
	machine/module.c machine/module.h \
	machine/space.c machine/space.h \
	machine/space_cache.h \
	symbols/binding.c symbols/binding.h \
	symbols/cache.c symbols/cache.h \
	symbols/collection.c symbols/collection.h \
	symbols/confine.c symbols/confine.h \
	symbols/debug_info.c symbols/debug_info.h \
	symbols/debuginfod.c symbols/debuginfod.h \
	symbols/demangle.c symbols/demangle.h \
	symbols/disassembler.c symbols/disassembler.h \
	symbols/dwarf_file.c symbols/dwarf_file.h \
	symbols/dwarf_unit.c symbols/dwarf_unit.h \
	symbols/elf_file.c symbols/elf_file.h \
	symbols/elf_symbols.c symbols/elf_symbols.h \
	symbols/evidence.c symbols/evidence.h \
	symbols/file.c symbols/file.h \
	symbols/fingerprint.c symbols/fingerprint.h \
	symbols/gopclntab.c symbols/gopclntab.h \
	symbols/host.c symbols/host.h \
	symbols/inlined_calls.c symbols/inlined_calls.h \
	symbols/jit.c symbols/jit.h \
	symbols/kallsyms.c symbols/kallsyms.h \
	symbols/lookups.c symbols/lookups.h \
	symbols/namer.c symbols/namer.h \
	symbols/plt.c symbols/plt.h \
	symbols/resolver.c symbols/resolver.h \
	symbols/search.c symbols/search.h \
	symbols/search_elf.c \
	symbols/search_kernel.c \
	symbols/search_split.c \
	symbols/search_user.c \
	symbols/skeleton.c symbols/skeleton.h \
	symbols/source_files.c symbols/source_files.h \
	symbols/split_dwarf.c symbols/split_dwarf.h \
	symbols/split_file.c symbols/split_file.h \
	symbols/store.c symbols/store.h \
	symbols/symtab.c symbols/symtab.h \
	symbols/tidy.c symbols/tidy.h \
	symbols/x86_length.c symbols/x86_length.h \
	unwind/abi.c unwind/abi.h \
	unwind/arch_arm.c \
	unwind/arch_arm64.c \
	unwind/arch_s390x.c \
	unwind/arch_x86.c \
	unwind/cfi.c unwind/cfi.h \
	unwind/eh_frame.c unwind/eh_frame.h \
	unwind/exidx.c unwind/exidx.h \
	unwind/expression.c unwind/expression.h \
	unwind/plain_rule.h \
	unwind/precise.c unwind/precise.h \
	unwind/rule.h \
	unwind/rule_cache.c unwind/rule_cache.h \
	unwind/step.c unwind/step.h \
	unwind/thumb.c unwind/thumb.h \
	unwind/unwinder.c unwind/unwinder.h \
	unwind/walk.c unwind/walk.h \
	profile/alignment.c profile/alignment.h \
	profile/annotation.c profile/annotation.h \
	profile/assembly.c profile/assembly.h \
	profile/build.c profile/build.h \
	profile/census.c profile/census.h \
	profile/chain_cache.h \
	profile/comparison.c profile/comparison.h \
	profile/crew.c profile/crew.h \
	profile/description.c profile/description.h \
	profile/diagnosis.c profile/diagnosis.h \
	profile/false_returns.c profile/false_returns.h \
	profile/groups.c profile/groups.h \
	profile/held.h \
	profile/interrupts.c profile/interrupts.h \
	profile/location.h \
	profile/locator.c profile/locator.h \
	profile/missing_names.c profile/missing_names.h \
	profile/naming.c profile/naming.h \
	profile/options.h \
	profile/plan.c profile/plan.h \
	profile/preload.c profile/preload.h \
	profile/profile.c profile/profile.h \
	profile/ranking.c profile/ranking.h \
	profile/reading.c profile/reading.h \
	profile/reshape.c profile/reshape.h \
	profile/rewrite.c profile/rewrite.h \
	profile/selection.c profile/selection.h \
	profile/source.c profile/source.h \
	profile/statistics.c profile/statistics.h \
	profile/tally.c profile/tally.h \
	profile/timeline.c profile/timeline.h \
	profile/tree.c profile/tree.h \
	profile/waits.c profile/waits.h \
	profile/window.c profile/window.h \
	formats/batch_index.c formats/batch_index.h \
	formats/caption.c formats/caption.h \
	formats/diff_report.c formats/diff_report.h \
	formats/folded_reader.c \
	formats/folded_writer.c formats/folded_writer.h \
	formats/graph.c formats/graph.h \
	formats/info.c formats/info.h \
	formats/json.c formats/json.h \
	formats/listing.c formats/listing.h \
	formats/manifest.c formats/manifest.h \
	formats/pack.c formats/pack.h \
	formats/palette.c formats/palette.h \
	formats/picture.c formats/picture.h \
	formats/pprof.h \
	formats/pprof_reader.c \
	formats/pprof_writer.c \
	formats/quantity.c formats/quantity.h \
	formats/script_reader.c \
	formats/script_writer.c \
	formats/speedscope.c \
	formats/svg.c \
	formats/terminal.h \
	formats/text_input.c formats/text_input.h \
	formats/timed.h \
	formats/timeline.c formats/timeline.h \
	formats/top.c formats/top.h \
	formats/viewer_data.c formats/viewer_data.h

coldflame_SOURCES = \
	cli/annotate.c \
	cli/batch.c \
	cli/batch_folder.c cli/batch_folder.h \
	cli/batch_inputs.c cli/batch_inputs.h \
	cli/batch_join.c cli/batch_join.h \
	cli/batch_ledger.c cli/batch_ledger.h \
	cli/batch_lock.c cli/batch_lock.h \
	cli/batch_merge.c cli/batch_merge.h \
	cli/batch_record.c cli/batch_record.h \
	cli/batch_search.c cli/batch_search.h \
	cli/batch_workers.c cli/batch_workers.h \
	cli/cache.c \
	cli/clock.h \
	cli/diff.c \
	cli/export.c \
	cli/fold.c \
	cli/format_choice.c cli/format_choice.h \
	cli/help.c cli/help.h \
	cli/info.c \
	cli/main.c \
	cli/messages.c cli/messages.h \
	cli/option_table.c \
	cli/option_warnings.c cli/option_warnings.h \
	cli/options.c cli/options.h \
	cli/output.c cli/output.h \
	cli/overwrite.c cli/overwrite.h \
	cli/pack.c \
	cli/products.c cli/products.h \
	cli/session.c cli/session.h \
	cli/settings.h \
	cli/svg.c \
	cli/timeline.c \
	cli/top.c

# The viewer is compiled in as arrays of bytes.
viewer_files = formats/viewer.css formats/viewer_model.js formats/viewer_chart.js formats/viewer.js
BUILT_SOURCES = $(viewer_files:=.inc) $(nodist_libcoldflame_a_SOURCES)
CLEANFILES = $(BUILT_SOURCES)
EXTRA_DIST = $(viewer_files) formats/pprof.proto

nodist_libcoldflame_a_SOURCES = formats/pprof.pb-c.c formats/pprof.pb-c.h
formats/%.pb-c.c formats/%.pb-c.h: formats/%.proto
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(srcdir) --c_out=. $<

formats/%.inc: formats/%
	$(AM_V_GEN)$(MKDIR_P) formats && od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

# These need neither perf nor a browser. scripts/test adds the others.
portable_scripts = \
	tests/cli.bats \
	tests/test_batch.py \
	tests/test_batch_folder.py \
	tests/test_batch_up_to_date.py \
	tests/test_checksums.py \
	tests/test_confinement.py \
	tests/test_forensics.py \
	tests/test_graphs.py \
	tests/test_health.py \
	tests/test_instructions.py \
	tests/test_names.py \
	tests/test_option_warnings.py \
	tests/test_overwriting.py \
	tests/test_reader.py \
	tests/test_records.py \
	tests/test_rewriting.py \
	tests/test_split_dwarf.py \
	tests/test_stacks.py \
	tests/test_text.py
PORTABLE_TESTS = $(portable_scripts) $(check_PROGRAMS)
TESTS = $(PORTABLE_TESTS)
EXTRA_DIST += $(portable_scripts) tests/browser tests/built_programs.py tests/capture_writer.py tests/live.py tests/package.bats \
	tests/programs tests/shared_captures.py tests/slurm.bats tests/support.py

check_PROGRAMS = tests/unit
tests_unit_SOURCES = tests/unit.c
tests_unit_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_unit_LDADD = $(LDADD) $(CMOCKA_LIBS)

TEST_EXTENSIONS = .bats .py .cjs
AM_TESTS_ENVIRONMENT = export COLDFLAME='$(abs_builddir)/coldflame' PYTHONDONTWRITEBYTECODE=1;
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/.build-aux/tap-driver.sh
BATS_LOG_DRIVER = $(LOG_DRIVER)
BATS_LOG_COMPILER = bats --tap
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = python3 $(srcdir)/tests/support.py
CJS_LOG_DRIVER = $(LOG_DRIVER)
CJS_LOG_COMPILER = node

if !HAVE_CMOCKA
$(tests_unit_OBJECTS): need-cmocka
need-cmocka:
	@echo 'make check needs the packages libcmocka-dev, bats, python3 and zstd; install them and configure again' >&2; false
endif

# Built only by scripts/fuzz, since they need clang's libFuzzer.
EXTRA_PROGRAMS = fuzz-archive fuzz-capture fuzz-elf fuzz-tables fuzz-text
fuzz_archive_SOURCES = tests/fuzz/archive.c tests/fuzz/harness.h
fuzz_capture_SOURCES = tests/fuzz/capture.c
fuzz_elf_SOURCES = tests/fuzz/elf.c
fuzz_tables_SOURCES = tests/fuzz/tables.c
fuzz_text_SOURCES = tests/fuzz/text.c
$(EXTRA_PROGRAMS): AM_LDFLAGS = -fsanitize=fuzzer
