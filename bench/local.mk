# Benchmarks and profile generators. `make bench BENCH_FLAGS=--help` lists the options.

bench_programs =

check_PROGRAMS += $(bench_programs)

bench: all $(bench_programs)
	PYTHONDONTWRITEBYTECODE=1 python3 '$(srcdir)/bench/run.py' --build . $(BENCH_FLAGS)

.PHONY: bench
