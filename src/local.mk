# The program. All but the command line is an archive, which tests and fuzzers link too.

noinst_LIBRARIES = libprofview.a
libprofview_a_SOURCES =

libprofview_a_SOURCES += \
	src/base/array.c src/base/array.h src/base/blob_saver.c src/base/blob_saver.h \
	src/base/blobs.c src/base/blobs.h src/base/buffer.c src/base/buffer.h src/base/cancel.c \
	src/base/cancel.h src/base/error.c src/base/error.h src/base/in_order.c \
	src/base/in_order.h src/base/map.c src/base/map.h src/base/names.c src/base/names.h \
	src/base/installed.c src/base/installed.h src/base/byte_order.h src/base/monotonic.h \
	src/base/ascii.h src/base/system.c src/base/system.h \
	src/base/output.c src/base/output.h src/base/parallel.c src/base/parallel.h \
	src/base/pipeline.c src/base/pipeline.h src/base/progress.c src/base/progress.h \
	src/base/stages.c src/base/stages.h src/base/text.c src/base/text.h src/base/units.c \
	src/base/units.h src/base/units_parse.c src/base/varint.h

libprofview_a_SOURCES += \
	src/lang/c.c src/lang/c.h src/lang/cpp.c src/lang/cpp.h src/lang/dune.c src/lang/dune.h \
	src/lang/domains.c src/lang/domains.h \
	src/lang/known.c src/lang/known.h src/lang/lang.c src/lang/lang.h src/lang/library.c \
	src/lang/library.h src/lang/ocaml.c src/lang/ocaml.h src/lang/origins.c src/lang/origins.h

libprofview_a_SOURCES += \
	src/model/blocks.c src/model/blocks.h src/model/finish.c src/model/frame.h \
	src/model/instants.c src/model/instants.h src/model/metric.c src/model/metric.h \
	src/model/need.c src/model/pass.c src/model/pass.h src/model/profile.c src/model/profile.h \
	src/model/series.c src/model/series.h src/model/tree.c src/model/tree.h src/model/window.h

libprofview_a_SOURCES += \
	src/model/log/chunk.c src/model/log/chunk.h src/model/log/derive.c src/model/log/derive.h \
	src/model/log/fates.c src/model/log/fates.h src/model/log/log.c src/model/log/log.h \
	src/model/log/scan.c src/model/log/scan.h src/model/log/stretches.c \
	src/model/log/stretches.h src/model/log/writer.c src/model/log/writer.h

libprofview_a_SOURCES += \
	src/read/ahead.c src/read/ahead.h src/read/decompress.c src/read/decompress.h \
	src/read/filter.h src/read/formats.c src/read/formats.h src/read/held.c src/read/held.h \
	src/read/foreign.c src/read/foreign.h \
	src/read/input.c src/read/input.h src/read/open.c src/read/open.h src/read/pico.c \
	src/read/pico_record.c src/read/pico_record.h src/read/reader.h \
	src/read/sampled_metrics.c src/read/sampled_metrics.h src/read/utf16.c src/read/utf16.h

libprofview_a_SOURCES += \
	src/read/mame/buckets.c src/read/mame/buckets.h src/read/mame/cpu.c src/read/mame/cpu.h \
	src/read/mame/cpu_6502.c src/read/mame/cpu_68000.c src/read/mame/cpu_arm.c \
	src/read/mame/cpu_6809.c src/read/mame/cpu_8080.c \
	src/read/mame/cpu_z80.c src/read/mame/decoder.c src/read/mame/decoder.h \
	src/read/mame/dialect.c src/read/mame/dialect.h src/read/mame/interrupts.c \
	src/read/mame/line_cache.c src/read/mame/line_cache.h src/read/mame/lines.c \
	src/read/mame/lines.h src/read/mame/loops.c src/read/mame/loops.h src/read/mame/mame.c \
	src/read/mame/open_calls.h src/read/mame/paths.c src/read/mame/paths.h \
	src/read/mame/places.c src/read/mame/places.h \
	src/read/mame/prefix.c src/read/mame/prefix.h src/read/mame/sites.c src/read/mame/sites.h \
	src/read/mame/spans.c src/read/mame/spans.h src/read/mame/stacks.c src/read/mame/stacks.h \
	src/read/mame/step.h src/read/mame/substring.c src/read/mame/substring.h \
	src/read/mame/transfers.c

libprofview_a_SOURCES += \
	src/read/memtrace/backtrace.c src/read/memtrace/backtrace.h src/read/memtrace/batch.h \
	src/read/memtrace/cursor.h src/read/memtrace/events.c src/read/memtrace/events.h \
	src/read/memtrace/ledger.c src/read/memtrace/ledger.h src/read/live_blocks.c \
	src/read/live_blocks.h src/read/memtrace/locations.c src/read/memtrace/locations.h \
	src/read/memtrace/memtrace.c src/read/memtrace/packet.c src/read/memtrace/packet.h \
	src/read/memtrace/sorter.c src/read/memtrace/sorter.h src/read/memtrace/stacks.c \
	src/read/memtrace/stacks.h src/read/memtrace/trace.c src/read/memtrace/trace.h

libprofview_a_SOURCES += \
	src/read/spacetime/cells.c src/read/spacetime/cells.h src/read/spacetime/graph.c \
	src/read/spacetime/graph.h src/read/spacetime/legacy.c src/read/spacetime/marshal.c \
	src/read/spacetime/marshal.h src/read/spacetime/measurements.c \
	src/read/spacetime/measurements.h src/read/spacetime/records.c \
	src/read/spacetime/records.h src/read/spacetime/spacetime.c src/read/spacetime/stacks.c \
	src/read/spacetime/stacks.h src/read/spacetime/tables.c src/read/spacetime/tables.h \
	src/read/spacetime/trie.c src/read/spacetime/trie.h

libprofview_a_SOURCES += \
	src/read/stats_log/fields.c src/read/stats_log/fields.h src/read/stats_log/filtered.c \
	src/read/stats_log/nesting.c src/read/stats_log/records.c src/read/stats_log/records.h \
	src/read/stats_log/serial.c src/read/stats_log/stats_log.c src/read/stats_log/tracks.c

libprofview_a_SOURCES += \
	src/read/recording/contents.c src/read/recording/contents.h src/read/recording/format.h \
	src/read/recording/playback.c src/read/recording/playback.h \
	src/read/recording/readings.c src/read/recording/readings.h \
	src/read/recording/recording.c

libprofview_a_SOURCES += \
	src/symbols/executable.c src/symbols/executable.h src/symbols/image.c src/symbols/image.h \
	src/symbols/image_file.c src/symbols/image_file.h src/symbols/listing.c \
	src/symbols/listing.h src/symbols/placement.c src/symbols/placement.h \
	src/symbols/symbols.c src/symbols/symbols.h

libprofview_a_SOURCES += \
	src/cache/cache.h src/cache/columns.c src/cache/columns.h src/cache/descriptor.c \
	src/cache/descriptor.h src/cache/file.c src/cache/file.h src/cache/format_1.c \
	src/cache/format_1.h src/cache/insert.c src/cache/insert.h src/cache/open.c \
	src/cache/packing.c src/cache/packing.h src/cache/parts.c src/cache/parts.h \
	src/cache/read_tables.c src/cache/read_tables.h src/cache/scan.c src/cache/scan.h \
	src/cache/schema.c src/cache/schema.h src/cache/sql.c src/cache/sql.h \
	src/cache/sql_tables.c src/cache/sql_tables.h src/cache/sql_virtual.c \
	src/cache/sql_virtual.h src/cache/versions.c src/cache/versions.h src/cache/write.c \
	src/cache/write.h src/cache/write_tables.c src/cache/write_tables.h

libprofview_a_SOURCES += \
	src/query/drilldown.c src/query/drilldown.h src/query/engine.c src/query/engine.h \
	src/query/group.c src/query/group.h \
	src/query/groups.c src/query/groups.h src/query/naming.c \
	src/query/naming.h src/query/pattern.c src/query/pattern.h src/query/pattern_syntax.c \
	src/query/pattern_syntax.h src/query/plan.c src/query/plan.h src/query/query.c \
	src/query/query.h src/query/selection.c src/query/selection.h src/query/shown_nodes.c \
	src/query/shown_nodes.h src/query/summary.h src/query/sums.c src/query/sums.h \
	src/query/term.h

libprofview_a_SOURCES += \
	src/answer/chart.c src/answer/chart.h src/answer/flame.c src/answer/flame.h \
	src/answer/flame_children.c src/answer/flame_children.h src/answer/heap_snapshots.c \
	src/answer/heap_snapshots.h src/answer/histogram.c src/answer/histogram.h \
	src/answer/holder_origins.c src/answer/holder_origins.h src/answer/holders.c \
	src/answer/holders.h src/answer/inclusive.c src/answer/inclusive.h src/answer/lanes.c \
	src/answer/lanes.h src/answer/lines.c src/answer/lines.h src/answer/neighbours.c \
	src/answer/neighbours.h src/answer/over_time.c src/answer/over_time.h \
	src/answer/stacks.c src/answer/stacks.h src/answer/timeline.c src/answer/timeline.h \
	src/answer/top.c src/answer/top.h src/answer/total.c src/answer/total.h

libprofview_a_SOURCES += \
	src/answer/stack_history.c src/answer/stack_history.h src/answer/stack_lister.c \
	src/answer/stack_lister.h src/answer/call_sites.c src/answer/call_sites.h \
	src/answer/sparks.c src/answer/sparks.h src/answer/matching.c src/answer/matching.h \
	src/answer/search.c src/answer/search.h src/answer/search_places.c \
	src/answer/search_places.h

libprofview_a_SOURCES += \
	src/analysis/budget.c src/analysis/budget.h src/analysis/compare.c \
	src/analysis/compare.h src/analysis/evidence.c src/analysis/evidence.h \
	src/analysis/footprint.c src/analysis/footprint.h src/analysis/leaks.c \
	src/analysis/leaks.h src/analysis/undecided.h src/analysis/emptiness.c \
	src/analysis/emptiness.h

libprofview_a_SOURCES += \
	src/analysis/leaks/batches.c src/analysis/leaks/blame.c src/analysis/leaks/blame.h \
	src/analysis/leaks/callers.c src/analysis/leaks/cause.c src/analysis/leaks/cause.h \
	src/analysis/leaks/clock.c src/analysis/leaks/clock.h src/analysis/leaks/collections.c \
	src/analysis/leaks/collections.h src/analysis/leaks/curve.c src/analysis/leaks/curve.h \
	src/analysis/leaks/cycles.c src/analysis/leaks/cycles.h src/analysis/leaks/doubling.c \
	src/analysis/leaks/doubling.h src/analysis/leaks/finding.c src/analysis/leaks/finding.h \
	src/analysis/leaks/history.c src/analysis/leaks/history.h src/analysis/leaks/keepers.c \
	src/analysis/leaks/keepers.h src/analysis/leaks/meeting.c src/analysis/leaks/mortality.c \
	src/analysis/leaks/mortality.h src/analysis/leaks/shape.c src/analysis/leaks/shape.h \
	src/analysis/leaks/steady.c src/analysis/leaks/stretch.h src/analysis/leaks/survivors.c \
	src/analysis/leaks/survivors.h src/analysis/leaks/suspects.c \
	src/analysis/leaks/suspects.h src/analysis/leaks/troughs.c src/analysis/leaks/verdict.c \
	src/analysis/leaks/verdict.h

libprofview_a_SOURCES += \
	src/present/activities.c src/present/activities.h src/present/chart_rules.c \
	src/present/chart_rules.h src/present/color.c src/present/color.h src/present/describe.c \
	src/present/describe.h src/present/folding.c src/present/folding.h \
	src/present/group_pattern.c src/present/group_pattern.h src/present/growth_words.c \
	src/present/growth_words.h src/present/holder_words.c src/present/holder_words.h \
	src/present/leak_words.c src/present/leak_words.h src/present/empty_words.c \
	src/present/empty_words.h src/present/inlined_words.c src/present/inlined_words.h \
	src/present/notes.c src/present/notes.h src/present/opening.c \
	src/present/opening.h

libprofview_a_SOURCES += \
	src/session/following.c src/session/following.h \
	src/session/project.c src/session/project.h src/session/session.c src/session/session.h \
	src/session/settings.c src/session/settings.h src/session/sources.c src/session/sources.h \
	src/session/stamp.c src/session/stamp.h src/session/store.c src/session/store.h

libprofview_a_SOURCES += \
	src/report/check.c src/report/compare.c src/report/histogram.c src/report/holders.c \
	src/report/info.c src/report/leaks.c src/report/queries.c src/report/report.c \
	src/report/report.h src/report/timeline.c src/report/user_code.c src/report/values.c \
	src/report/values.h

libprofview_a_SOURCES += \
	src/assets/assets.c src/assets/assets.h

libprofview_a_SOURCES += \
	src/http/download.c src/http/download.h src/http/gate.c src/http/gate.h \
	src/http/stream.c src/http/stream.h \
	src/http/listener.c src/http/listener.h src/http/message.c src/http/message.h \
	src/http/routes.c src/http/routes.h src/http/served.c src/http/served.h src/http/server.c \
	src/http/server.h src/http/status.c src/http/status.h

libprofview_a_SOURCES += \
	src/record/probe/probe.c src/record/probe/probe.h src/record/probe/recording.c \
	src/record/probe/recording.h

libprofview_a_SOURCES += \
	src/heap/holdings.h src/heap/moment.c src/heap/moment.h src/heap/snapshot.c src/heap/snapshot.h

libprofview_a_SOURCES += \
	src/heap/memory/binary.c src/heap/memory/binary.h src/heap/memory/core.c \
	src/heap/memory/core.h src/heap/memory/dump.c src/heap/memory/dump.h \
	src/heap/memory/elf_format.h src/heap/memory/x86.c src/heap/memory/x86.h

libprofview_a_SOURCES += \
	src/heap/runtime/block.h src/heap/runtime/collector.c src/heap/runtime/collector.h \
	src/heap/runtime/frame_table.c src/heap/runtime/frame_table.h src/heap/runtime/heap.c \
	src/heap/runtime/heap.h src/heap/runtime/program.c src/heap/runtime/program.h \
	src/heap/runtime/roots.c src/heap/runtime/roots.h src/heap/runtime/stacks.c \
	src/heap/runtime/stacks.h src/heap/runtime/versions.c src/heap/runtime/versions.h

libprofview_a_SOURCES += \
	src/heap/graph/bigarray.c src/heap/graph/bigarray.h src/heap/graph/dominators.c \
	src/heap/graph/dominators.h src/heap/graph/graph.c src/heap/graph/graph.h \
	src/heap/graph/owners.c src/heap/graph/owners.h src/heap/graph/paths.c \
	src/heap/graph/paths.h src/heap/graph/search.c src/heap/graph/search.h \
	src/heap/graph/shapes.c src/heap/graph/shapes.h

libprofview_a_SOURCES += \
	src/heap/names/build_files.c src/heap/names/build_files.h src/heap/names/definitions.h \
	src/heap/names/digests.c src/heap/names/digests.h src/heap/names/entry_code.c \
	src/heap/names/entry_code.h src/heap/names/functions.c src/heap/names/functions.h \
	src/heap/names/glossary.c src/heap/names/glossary.h src/heap/names/labels.c \
	src/heap/names/labels.h src/heap/names/typed_files.c src/heap/names/typed_files.h \
	src/heap/names/unmarshal.c src/heap/names/unmarshal.h

if HAVE_RECORDER
libprofview_a_SOURCES += \
	src/heap/capture.c src/heap/capture.h src/heap/memory/freezer.c \
	src/heap/memory/freezer.h src/heap/memory/mappings.c src/heap/memory/mappings.h \
	src/heap/memory/proc.c src/heap/memory/proc.h

libprofview_a_SOURCES += \
	src/record/catalog.c src/record/catalog.h src/record/code_files.c \
	src/record/code_files.h src/record/door.c src/record/door.h src/record/encoder.c \
	src/record/encoder.h src/record/file_names.c src/record/file_names.h \
	src/record/heap_records.c src/record/heap_records.h src/record/joining.c \
	src/record/joining.h src/record/launch.c src/record/launch.h src/record/letter.h \
	src/record/message.h src/record/packets.c src/record/packets.h src/record/recorder.c \
	src/record/recorder.h src/record/relay.c src/record/relay.h src/record/scribe.c \
	src/record/scribe.h src/record/shelf.c src/record/shelf.h src/record/snapshots.c \
	src/record/snapshots.h src/record/statements.c src/record/statements.h \
	src/record/status.c src/record/status.h src/record/transcript.c src/record/transcript.h \
	src/record/watcher.c src/record/watcher.h
endif

bin_PROGRAMS = profview
profview_LDADD = $(program_libs)
profview_SOURCES = \
	src/cli/arguments.c src/cli/arguments.h src/cli/browser.c src/cli/browser.h \
	src/cli/check.c src/cli/command.c src/cli/command.h src/cli/compare.c src/cli/demo.c \
	src/cli/export.c src/cli/help.c src/cli/help.h src/cli/histogram.c src/cli/holders.c \
	src/cli/info.c src/cli/leaks.c src/cli/main.c \
	src/cli/needs.c src/cli/needs.h \
	src/cli/place.c src/cli/place.h src/cli/print.c src/cli/process.c src/cli/record.c \
	src/cli/record.h src/cli/record_probe.c src/cli/record_program.c src/cli/serve.c \
	src/cli/serve.h src/cli/sql.c src/cli/suggest.c src/cli/suggest.h src/cli/table.c \
	src/cli/table.h src/cli/timings.c src/cli/top.c src/cli/view.c
