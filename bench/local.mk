# Benchmarks and profile generators. `make bench BENCH_FLAGS=--help` lists the options.

bench_programs = bench/generate_memtrace
bench_generate_memtrace_SOURCES = bench/generate_memtrace.c bench/generator.c bench/generator.h

bench_programs += bench/generate_spacetime
bench_generate_spacetime_SOURCES = bench/generate_spacetime.c bench/generator.c bench/generator.h \
	bench/marshal_writer.h bench/spacetime_program.c bench/spacetime_program.h bench/vector.h

bench_programs += bench/trace_events
bench_trace_events_SOURCES = bench/trace_events.c $(pftrace_sources)

bench_programs += bench/malloc_loop

check_PROGRAMS += $(bench_programs)

bench: all
	$(MAKE) $(AM_MAKEFLAGS) $(bench_programs)
	PYTHONDONTWRITEBYTECODE=1 python3 '$(srcdir)/bench/run.py' --build . $(BENCH_FLAGS)

.PHONY: bench
