AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir) $(LIBRARY_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS)
LDADD = libcoldflame.a $(LIBRARY_LIBS)

bin_PROGRAMS = coldflame
noinst_LIBRARIES = libcoldflame.a

libcoldflame_a_SOURCES = \
	base/alloc.c base/alloc.h \
	base/arena.c base/arena.h \
	base/blob.c base/blob.h \
	base/buckets.c base/buckets.h \
	base/build_id.c base/build_id.h \
	base/clock.h \
	base/cursor.h \
	base/error.c base/error.h \
	base/event_name.c base/event_name.h \
	base/file_readers.c base/file_readers.h \
	base/first_equal.c base/first_equal.h \
	base/folder.c base/folder.h \
	base/index.c base/index.h \
	base/intern.c base/intern.h \
	base/json.c base/json.h \
	base/limits.h \
	base/lines.c base/lines.h \
	base/merge.h \
	base/new_file.c base/new_file.h \
	base/pattern.c base/pattern.h \
	base/pool.c base/pool.h \
	base/progress.h \
	base/sort.c base/sort.h \
	base/spool.c base/spool.h \
	base/substring.h \
	base/text.c base/text.h \
	base/types.h \
	base/vec.c base/vec.h \
	base/weight.c base/weight.h \
	base/writer.c base/writer.h \
	names/demangle.c names/demangle.h \
	names/jit_tier.c names/jit_tier.h \
	names/name_syntax.c names/name_syntax.h \
	names/package.c names/package.h \
	names/short_name.c names/short_name.h \
	names/stable_name.c names/stable_name.h \
	names/tidy.c names/tidy.h \
	model/amount.h \
	model/canonical.c model/canonical.h \
	model/condition.c model/condition.h \
	model/event_choice.c model/event_choice.h \
	model/field_query.c model/field_query.h \
	model/fields.c model/fields.h \
	model/instructions.h \
	model/profile.c model/profile.h \
	model/query.h \
	model/request.c model/request.h \
	model/sample_list.c model/sample_list.h \
	model/source.c model/source.h \
	model/thread_filter.c model/thread_filter.h \
	model/time_range.c model/time_range.h \
	model/time_slices.c model/time_slices.h \
	model/wakers.h \
	input/archive.c input/archive.h \
	input/archive_reader.c input/archive_reader.h \
	input/feed.c input/feed.h \
	input/file_set.c input/file_set.h \
	input/input.c input/input.h \
	input/kind.c input/kind.h \
	input/parallel_decoder.c input/parallel_decoder.h \
	input/pipe_copy.c input/pipe_copy.h \
	input/streams.c input/streams.h \
	input/text_encoding.c input/text_encoding.h \
	input/text_stream.c input/text_stream.h \
	input/unwrap.c input/unwrap.h \
	input/watched_file.c input/watched_file.h \
	perfdata/arch_guess.c perfdata/arch_guess.h \
	perfdata/capture.c perfdata/capture.h \
	perfdata/chunks.c perfdata/chunks.h \
	perfdata/decoding.c perfdata/decoding.h \
	perfdata/event.c perfdata/event.h \
	perfdata/features.c perfdata/features.h \
	perfdata/format.h \
	perfdata/fed_data.c perfdata/fed_data.h \
	perfdata/inflater.c perfdata/inflater.h \
	perfdata/memory_access.c perfdata/memory_access.h \
	perfdata/pmu.c perfdata/pmu.h \
	perfdata/queue.c perfdata/queue.h \
	perfdata/reader.c perfdata/reader.h \
	perfdata/record.c perfdata/record.h \
	perfdata/sample.c perfdata/sample.h \
	perfdata/sample_run.c perfdata/sample_run.h \
	perfdata/scanner.c perfdata/scanner.h \
	perfdata/segment.c perfdata/segment.h \
	perfdata/sideband.c perfdata/sideband.h \
	perfdata/simpleperf.c perfdata/simpleperf.h \
	perfdata/stream.c perfdata/stream.h \
	perfdata/tracepoint.c perfdata/tracepoint.h \
	machine/machine.c machine/machine.h \
	machine/mapping_tree.c machine/mapping_tree.h \
	machine/mappings.c machine/mappings.h \
	machine/module.c machine/module.h \
	machine/space.c machine/space.h \
	machine/space_cache.h \
	arch/arch.c arch/arch.h \
	arch/arm.c \
	arch/arm64.c \
	arch/arm_exidx.c arch/arm_exidx.h \
	arch/arm_thumb.c arch/arm_thumb.h \
	arch/code_image.h \
	arch/instruction_set.h \
	arch/ppc64le.c \
	arch/riscv64.c \
	arch/rule.h \
	arch/s390x.c \
	arch/signal_frame.c arch/signal_frame.h \
	arch/x86.c \
	arch/x86_length.c arch/x86_length.h \
	objfile/debug_info.c objfile/debug_info.h \
	objfile/disassembler.c objfile/disassembler.h \
	objfile/dwarf_file.c objfile/dwarf_file.h \
	objfile/dwarf_unit.c objfile/dwarf_unit.h \
	objfile/elf_file.c objfile/elf_file.h \
	objfile/elf_symbols.c objfile/elf_symbols.h \
	objfile/gopclntab.c objfile/gopclntab.h \
	objfile/inlined_calls.c objfile/inlined_calls.h \
	objfile/jit.c objfile/jit.h \
	objfile/kallsyms.c objfile/kallsyms.h \
	objfile/plt.c objfile/plt.h \
	objfile/skeleton.c objfile/skeleton.h \
	objfile/split_dwarf.c objfile/split_dwarf.h \
	objfile/split_file.c objfile/split_file.h \
	objfile/symtab.c objfile/symtab.h \
	objfile/unit_reader.c objfile/unit_reader.h \
	objfile/unwind_ranges.c objfile/unwind_ranges.h \
	symbols/binding.c symbols/binding.h \
	symbols/cache.c symbols/cache.h \
	symbols/collection.c symbols/collection.h \
	symbols/confine.c symbols/confine.h \
	symbols/debuginfod.c symbols/debuginfod.h \
	symbols/evidence.c symbols/evidence.h \
	symbols/file.c symbols/file.h \
	symbols/fingerprint.c symbols/fingerprint.h \
	symbols/host.c symbols/host.h \
	symbols/id_guess.c symbols/id_guess.h \
	symbols/lookups.c symbols/lookups.h \
	symbols/open_files.c symbols/open_files.h \
	symbols/resolver.c symbols/resolver.h \
	symbols/search.c symbols/search.h \
	symbols/search_carried.c \
	symbols/search_elf.c \
	symbols/search_kernel.c \
	symbols/search_split.c \
	symbols/search_user.c \
	symbols/source_files.c symbols/source_files.h \
	symbols/store.c symbols/store.h \
	symbols/store_log.c symbols/store_log.h \
	symbols/symbolizer.c symbols/symbolizer.h \
	unwind/cfi.c unwind/cfi.h \
	unwind/chain_key.h \
	unwind/eh_frame.c unwind/eh_frame.h \
	unwind/expression.c unwind/expression.h \
	unwind/head_start.c unwind/head_start.h \
	unwind/jit_rule.c unwind/jit_rule.h \
	unwind/plain_rule.h \
	unwind/plain_walk.h \
	unwind/precise.c unwind/precise.h \
	unwind/register_layout.c unwind/register_layout.h \
	unwind/registers.h \
	unwind/rule_cache.c unwind/rule_cache.h \
	unwind/step.c unwind/step.h \
	unwind/stray_entries.c unwind/stray_entries.h \
	unwind/unwinder.c unwind/unwinder.h \
	unwind/walk.c unwind/walk.h \
	ingest/address_table.h \
	ingest/contexts.c ingest/contexts.h \
	ingest/description.c ingest/description.h \
	ingest/disassembly.c ingest/disassembly.h \
	ingest/false_returns.c ingest/false_returns.h \
	ingest/fingerprint_cache.h \
	ingest/frame_pruning.c ingest/frame_pruning.h \
	ingest/held_sample.h \
	ingest/ingestion.c ingest/ingestion.h \
	ingest/interrupts.c ingest/interrupts.h \
	ingest/jit_time.c ingest/jit_time.h \
	ingest/job_queue.c ingest/job_queue.h \
	ingest/joining.c ingest/joining.h \
	ingest/known_frames.c ingest/known_frames.h \
	ingest/late_jit.c ingest/late_jit.h \
	ingest/late_symbols.c ingest/late_symbols.h \
	ingest/load.c ingest/load.h \
	ingest/location_index.c ingest/location_index.h \
	ingest/locator.c ingest/locator.h \
	ingest/memory_fields.c ingest/memory_fields.h \
	ingest/merge.c ingest/merge.h \
	ingest/named_part.c ingest/named_part.h \
	ingest/naming.c ingest/naming.h \
	ingest/options.h \
	ingest/origin.c ingest/origin.h \
	ingest/pack.c ingest/pack.h \
	ingest/parallelism.c ingest/parallelism.h \
	ingest/pass.c ingest/pass.h \
	ingest/plan.c ingest/plan.h \
	ingest/possible_callers.c ingest/possible_callers.h \
	ingest/preload.c ingest/preload.h \
	ingest/recent_stack.c ingest/recent_stack.h \
	ingest/span.c ingest/span.h \
	ingest/stack_counter.c ingest/stack_counter.h \
	ingest/stack_table.c ingest/stack_table.h \
	ingest/stored_input.c ingest/stored_input.h \
	ingest/streaming.c ingest/streaming.h \
	ingest/waits.c ingest/waits.h \
	ingest/wakeups.c ingest/wakeups.h \
	ingest/woken_waits.c ingest/woken_waits.h \
	formats/bad_lines.c formats/bad_lines.h \
	formats/cfp_blocks.c formats/cfp_blocks.h \
	formats/cfp_columns.h \
	formats/cfp_excerpt.c formats/cfp_excerpt.h \
	formats/cfp_reader.c formats/cfp_reader.h \
	formats/cfp_source.c formats/cfp_source.h \
	formats/cfp_table_reader.c formats/cfp_table_reader.h \
	formats/cfp_table_writer.c formats/cfp_table_writer.h \
	formats/cfp_writer.c formats/cfp_writer.h \
	formats/cpuprofile_writer.c formats/cpuprofile_writer.h \
	formats/decimal.c formats/decimal.h \
	formats/folded_block.c formats/folded_block.h \
	formats/folded_reader.c formats/folded_reader.h \
	formats/folded_writer.c formats/folded_writer.h \
	formats/frame_names.c formats/frame_names.h \
	formats/keyed_stacks.c formats/keyed_stacks.h \
	formats/pprof_names.h \
	formats/pprof_reader.c formats/pprof_reader.h \
	formats/pprof_writer.c formats/pprof_writer.h \
	formats/registry.c formats/registry.h \
	formats/script_block.c formats/script_block.h \
	formats/script_frame.c formats/script_frame.h \
	formats/script_header.c formats/script_header.h \
	formats/script_locations.c formats/script_locations.h \
	formats/script_reader.c formats/script_reader.h \
	formats/script_scanner.c formats/script_scanner.h \
	formats/script_threads.c formats/script_threads.h \
	formats/script_words.c formats/script_words.h \
	formats/script_writer.c formats/script_writer.h \
	formats/speedscope_writer.c formats/speedscope_writer.h \
	formats/tabbed_lines.h \
	formats/text_blocks.c formats/text_blocks.h \
	formats/text_key.h \
	formats/text_reader.c formats/text_reader.h \
	formats/write_options.h \
	view/build.c view/build.h \
	view/collector.c view/collector.h \
	view/counting.c view/counting.h \
	view/cuts.c view/cuts.h \
	view/edits.c view/edits.h \
	view/entry_points.c view/entry_points.h \
	view/event_views.c view/event_views.h \
	view/excerpt.c view/excerpt.h \
	view/health.c view/health.h \
	view/idle.c view/idle.h \
	view/labels.c view/labels.h \
	view/module_index.c view/module_index.h \
	view/options.c view/options.h \
	view/other_events.c view/other_events.h \
	view/packages.c view/packages.h \
	view/placement.c view/placement.h \
	view/quantity.c view/quantity.h \
	view/reshape.c view/reshape.h \
	view/rules.c view/rules.h \
	view/selection.c view/selection.h \
	view/stack_filter.c view/stack_filter.h \
	view/tree.c view/tree.h \
	view/view.c view/view.h \
	view/wakers.c view/wakers.h \
	analysis/alignment.c analysis/alignment.h \
	analysis/annotation.c analysis/annotation.h \
	analysis/balance.h \
	analysis/burst_text.c analysis/burst_text.h \
	analysis/bursts.c analysis/bursts.h \
	analysis/call_tree.c analysis/call_tree.h \
	analysis/causes.c analysis/causes.h \
	analysis/change_points.c analysis/change_points.h \
	analysis/comparison.c analysis/comparison.h \
	analysis/comparison_checks.c analysis/comparison_checks.h \
	analysis/comparison_text.c analysis/comparison_text.h \
	analysis/diagnosis.c analysis/diagnosis.h \
	analysis/difference.h \
	analysis/fleet.c analysis/fleet.h \
	analysis/fleet_builder.c analysis/fleet_builder.h \
	analysis/fleet_causes.c analysis/fleet_causes.h \
	analysis/fleet_contrast.c analysis/fleet_contrast.h \
	analysis/fleet_levels.c analysis/fleet_levels.h \
	analysis/fleet_moves.c analysis/fleet_moves.h \
	analysis/fleet_shifts.c analysis/fleet_shifts.h \
	analysis/fleet_table.c analysis/fleet_table.h \
	analysis/matrix.c analysis/matrix.h \
	analysis/missing_names.c analysis/missing_names.h \
	analysis/moved_cost.c analysis/moved_cost.h \
	analysis/other_ranks.c analysis/other_ranks.h \
	analysis/ranking.c analysis/ranking.h \
	analysis/ratio.c analysis/ratio.h \
	analysis/row_table.c analysis/row_table.h \
	analysis/run_variance.c analysis/run_variance.h \
	analysis/scale.c analysis/scale.h \
	analysis/self_weight.c analysis/self_weight.h \
	analysis/significance.c analysis/significance.h \
	analysis/stalls.c analysis/stalls.h \
	analysis/statistics.c analysis/statistics.h \
	analysis/suspects.c analysis/suspects.h \
	analysis/timeline.c analysis/timeline.h \
	analysis/uneven_names.c analysis/uneven_names.h \
	report/call_tree.c report/call_tree.h \
	report/csv.c report/csv.h \
	report/diff.c report/diff.h \
	report/diff_json.c \
	report/fleet.h \
	report/fleet_data.c \
	report/fleet_text.c \
	report/health.c report/health.h \
	report/info.c report/info.h \
	report/info_facts.h \
	report/info_json.c \
	report/listing.c report/listing.h \
	report/ratio_cells.c report/ratio_cells.h \
	report/terminal.h \
	report/timeline.c report/timeline.h \
	report/top.c report/top.h \
	report/top_ratios.c report/top_ratios.h \
	report/wait_callers.c report/wait_callers.h \
	graph/caption.c graph/caption.h \
	graph/document.c graph/document.h \
	graph/embedding.c graph/embedding.h \
	graph/facts.c graph/facts.h \
	graph/fleet_figure.c graph/fleet_figure.h \
	graph/fleet_page.c graph/fleet_page.h \
	graph/graph.c graph/graph.h \
	graph/heat_map.c graph/heat_map.h \
	graph/legend.c graph/legend.h \
	graph/page_data.c graph/page_data.h \
	graph/page_rows.c graph/page_rows.h \
	graph/page_threads.c graph/page_threads.h \
	graph/page_times.c graph/page_times.h \
	graph/page_tree.c graph/page_tree.h \
	graph/palette.c graph/palette.h \
	graph/picture.c graph/picture.h \
	graph/ratio_colors.c graph/ratio_colors.h \
	graph/svg.c \
	graph/viewer_data.c graph/viewer_data.h \
	graph/viewer_nodes.c graph/viewer_nodes.h \
	batch/batch.c batch/batch.h \
	batch/entry.c batch/entry.h \
	batch/folder.c batch/folder.h \
	batch/index.c batch/index.h \
	batch/index_row.c batch/index_row.h \
	batch/inputs.c batch/inputs.h \
	batch/join.c batch/join.h \
	batch/ledger.c batch/ledger.h \
	batch/lock.c batch/lock.h \
	batch/manifest.c batch/manifest.h \
	batch/merge.c batch/merge.h \
	batch/options.h \
	batch/record.c batch/record.h \
	batch/results.c batch/results.h \
	batch/run.c batch/run.h \
	batch/search.c batch/search.h \
	batch/workers.c batch/workers.h

coldflame_SOURCES = \
	cli/advice.c cli/advice.h \
	cli/annotate.c \
	cli/batch.c \
	cli/batch_conversion.c cli/batch_conversion.h \
	cli/cache.c \
	cli/diagnosis.c cli/diagnosis.h \
	cli/diff.c \
	cli/export.c \
	cli/findings.c cli/findings.h \
	cli/fixed_options.c cli/fixed_options.h \
	cli/fleet.c \
	cli/fleet_differential.c cli/fleet_differential.h \
	cli/fleet_labels.c cli/fleet_labels.h \
	cli/fleet_reading.c cli/fleet_reading.h \
	cli/fold.c \
	cli/format_choice.c cli/format_choice.h \
	cli/help.c cli/help.h \
	cli/info.c \
	cli/main.c \
	cli/messages.c cli/messages.h \
	cli/missing_symbols.c cli/missing_symbols.h \
	cli/option_table.c \
	cli/option_warnings.c cli/option_warnings.h \
	cli/options.c cli/options.h \
	cli/output.c cli/output.h \
	cli/overwrite.c cli/overwrite.h \
	cli/pack.c \
	cli/page.c cli/page.h \
	cli/page_source.c cli/page_source.h \
	cli/products.c cli/products.h \
	cli/runs.c cli/runs.h \
	cli/session.c cli/session.h \
	cli/settings.h \
	cli/storing.c cli/storing.h \
	cli/support.c cli/support.h \
	cli/svg.c \
	cli/timeline.c \
	cli/top.c \
	cli/uneven_callers.c cli/uneven_callers.h \
	cli/unnamed_functions.c cli/unnamed_functions.h \
	cli/view_checks.c cli/view_checks.h \
	cli/view_transfer.c cli/view_transfer.h

# The viewer is compiled in as arrays of bytes. Modules are joined in this order, so their top-level names must differ.
viewer_core = profile.js state.js app.js dom.js jit_tier.js name_syntax.js names.js \
	self_weight.js shape.js graph.js box.js view.js search.js ratio.js wording.js colors.js command.js \
	draft.js chart.js saving.js header.js table.js function_view.js toolbar.js footer.js keys.js viewer.js start.js
viewer_main = graph_data.js main.js
viewer_page = page/recording.js page/selection.js page/line_shares.js page/selection_words.js page/significance.js page/compare.js \
	page/caption.js page/time_scale.js page/time_bins.js page/time_order.js page/canvas.js page/time_model.js page/time_input.js \
	page/time_axis.js page/lanes.js page/heat_map.js page/time_panel.js page/time_chart.js page/lines.js page/widgets.js page/main.js
viewer_page_style = page/page.css
viewer_reports = reports/index.js reports/fleet.js reports/report.css
viewer_files = $(addprefix graph/viewer/,$(viewer_reports) $(viewer_core) $(viewer_main) $(viewer_page) $(viewer_page_style) viewer.css bundle.sed package.json)
viewer_bundles = graph/viewer/core.js.inc graph/viewer/main.js.inc graph/viewer/page.js.inc graph/viewer/core.css.inc graph/viewer/page.css.inc \
	graph/viewer/index.js.inc graph/viewer/fleet.js.inc graph/viewer/report.css.inc
BUILT_SOURCES = $(viewer_bundles) $(nodist_libcoldflame_a_SOURCES)
CLEANFILES = $(BUILT_SOURCES)
EXTRA_DIST = $(viewer_files) formats/pprof.proto
dist_pkgdata_DATA = formats/cfp.proto

nodist_libcoldflame_a_SOURCES = formats/cfp.pb-c.c formats/cfp.pb-c.h formats/pprof.pb-c.c formats/pprof.pb-c.h
formats/%.pb-c.c formats/%.pb-c.h: formats/%.proto
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(srcdir) --c_out=. $<

graph/viewer/core.js.inc: parts = $(viewer_core)
graph/viewer/main.js.inc: parts = $(viewer_main)
graph/viewer/page.js.inc: parts = $(viewer_page)
graph/viewer/core.css.inc: parts = viewer.css
graph/viewer/page.css.inc: parts = $(viewer_page_style)
graph/viewer/index.js.inc: parts = dom.js reports/index.js
graph/viewer/fleet.js.inc: parts = $(viewer_core) graph_data.js reports/fleet.js
graph/viewer/report.css.inc: parts = reports/report.css
$(viewer_bundles): $(viewer_files)
	$(AM_V_GEN)$(MKDIR_P) graph/viewer && (cd $(srcdir)/graph/viewer && echo && sed -f bundle.sed $(parts) </dev/null) | \
		od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@

# These need neither perf nor a browser. scripts/test adds the others.
portable_scripts = \
	tests/analysis/test_annotate.py \
	tests/analysis/test_diff.py \
	tests/analysis/test_diff_runs.py \
	tests/analysis/test_fleet_statistics.py \
	tests/analysis/test_health.py \
	tests/analysis/test_ratios.py \
	tests/analysis/test_stalls.py \
	tests/analysis/test_timeline.py \
	tests/analysis/test_wait_places.py \
	tests/base/test_widths.py \
	tests/batch/test_folder.py \
	tests/batch/test_runs.py \
	tests/batch/test_shards.py \
	tests/batch/test_up_to_date.py \
	tests/cli/cli.bats \
	tests/cli/test_fleet.py \
	tests/cli/test_option_warnings.py \
	tests/cli/test_overwriting.py \
	tests/cli/test_storing.py \
	tests/formats/test_cfp.py \
	tests/formats/test_cfp_columns.py \
	tests/formats/test_export.py \
	tests/formats/test_large_text.py \
	tests/formats/test_pprof.py \
	tests/formats/test_script_fields.py \
	tests/formats/test_text.py \
	tests/graph/test_picture.py \
	tests/ingest/test_frame_pruning.py \
	tests/ingest/test_guests.py \
	tests/ingest/test_pack.py \
	tests/ingest/test_waits.py \
	tests/ingest/test_wakers.py \
	tests/input/test_checksums.py \
	tests/input/test_feeds.py \
	tests/input/test_rewriting.py \
	tests/input/test_rewritten_while_packing.py \
	tests/input/test_streams.py \
	tests/machine/test_injected.py \
	tests/machine/test_processes.py \
	tests/machine/test_series.py \
	tests/names/test_packages.py \
	tests/names/test_readable.py \
	tests/names/test_short_names.py \
	tests/objfile/test_go.py \
	tests/objfile/test_instructions.py \
	tests/perfdata/test_damage.py \
	tests/perfdata/test_event_parts.py \
	tests/perfdata/test_events.py \
	tests/perfdata/test_forms.py \
	tests/perfdata/test_layouts.py \
	tests/perfdata/test_memory_samples.py \
	tests/perfdata/test_order.py \
	tests/perfdata/test_simpleperf.py \
	tests/perfdata/test_tracepoints.py \
	tests/report/test_call_tree.py \
	tests/report/test_top.py \
	tests/scripts/test_check_layers.py \
	tests/symbols/test_confinement.py \
	tests/symbols/test_files.py \
	tests/symbols/test_generated_code.py \
	tests/symbols/test_host.py \
	tests/symbols/test_jitdump_times.py \
	tests/symbols/test_kernel.py \
	tests/symbols/test_late_symbols.py \
	tests/symbols/test_split_dwarf.py \
	tests/symbols/test_split_unnamed.py \
	tests/unwind/test_architectures.py \
	tests/unwind/test_jitdump_rules.py \
	tests/unwind/test_precise.py \
	tests/unwind/test_trampolines.py \
	tests/unwind/test_walks.py \
	tests/view/test_filters.py \
	tests/view/test_matrix.py \
	tests/view/test_several_events.py \
	tests/view/test_stored_matrix.py \
	tests/view/test_time_ranges.py \
	tests/view/test_totals.py \
	tests/view/test_unlike_inputs.py
PORTABLE_TESTS = $(portable_scripts) $(check_PROGRAMS)
TESTS = $(PORTABLE_TESTS)
EXTRA_DIST += $(portable_scripts) tests/browser tests/live tests/package.bats tests/programs tests/shared tests/slurm.bats

# The modules that the tests import, and the tables that they read.
dist-hook:
	cd $(srcdir) && cp --parents $$(find tests -name '*.py' ! -name 'test_*' -o -name '*.json') $(abspath $(distdir))

check_PROGRAMS = tests/unit/unit
tests_unit_unit_SOURCES = tests/unit/requests.c tests/unit/unit.c tests/unit/unit.h
tests_unit_unit_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_unit_unit_LDADD = $(LDADD) $(CMOCKA_LIBS)

TEST_EXTENSIONS = .bats .py .cjs .mjs
AM_TESTS_ENVIRONMENT = export COLDFLAME='$(abs_builddir)/coldflame' PYTHONDONTWRITEBYTECODE=1 \
	SOURCE_ROOT='$(abs_top_srcdir)';
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/.build-aux/tap-driver.sh
BATS_LOG_DRIVER = $(LOG_DRIVER)
BATS_LOG_COMPILER = bats --tap
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = python3 $(srcdir)/tests/support.py
CJS_LOG_DRIVER = $(LOG_DRIVER)
CJS_LOG_COMPILER = node
MJS_LOG_DRIVER = $(LOG_DRIVER)
MJS_LOG_COMPILER = node

if !HAVE_CMOCKA
$(tests_unit_unit_OBJECTS): need-cmocka
need-cmocka:
	@echo 'make check needs the packages libcmocka-dev, bats, python3 and zstd; install them and configure again' >&2; false
endif

# Built only by scripts/fuzz. The harnesses need clang's libFuzzer.
harnesses = fuzz-archive fuzz-capture fuzz-cfp fuzz-elf fuzz-tables fuzz-text
EXTRA_PROGRAMS = $(harnesses) fork-server
fuzz_archive_SOURCES = tests/fuzz/archive.c tests/fuzz/harness.h tests/fuzz/loading.h tests/fuzz/viewing.h
fuzz_capture_SOURCES = tests/fuzz/capture.c
fuzz_cfp_SOURCES = tests/fuzz/cfp.c
fuzz_elf_SOURCES = tests/fuzz/elf.c
fuzz_tables_SOURCES = tests/fuzz/tables.c
fuzz_text_SOURCES = tests/fuzz/text.c
$(harnesses): AM_LDFLAGS = -fsanitize=fuzzer
fork_server_SOURCES = $(coldflame_SOURCES) tests/fuzz/fork_server.c
fork_server_LDFLAGS = -Wl,--wrap=main,-z,now
