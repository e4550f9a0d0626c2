# `make check` runs the unit tests and drives the program; it needs no Node.js.

run_pytest = PROFVIEW_BUILD='$(abs_builddir)' CC='$(CC)' PYTHONDONTWRITEBYTECODE=1 \
	$(PYTEST) -p no:cacheprovider $(PYTEST_FLAGS)

check-local: all
	$(run_pytest) '$(srcdir)/tests'

# The large and the public inputs, which are not in the repository.
check-corpus: all
	@test -d '$(CORPUS)' || { echo 'usage: make check-corpus CORPUS=DIR' >&2; exit 2; }
	PROFVIEW_CORPUS='$(CORPUS)' $(run_pytest) '$(srcdir)/tests/large'

.PHONY: check-corpus

# The exports, judged by the real pprof and Perfetto, which tests/outside/install provides.
check-outside: all
	$(run_pytest) '$(srcdir)/tests/outside'

.PHONY: check-outside

# Needs clang, and a build with -fsanitize=fuzzer-no-link. FUZZ_FLAGS=--help lists the options.
EXTRA_PROGRAMS += tests/fuzz/targets
tests_fuzz_targets_SOURCES = tests/fuzz/targets.c tests/fuzz/exercise.c tests/fuzz/exercise.h \
	$(core_sources) $(export_sources) $(pftrace_sources)
nodist_tests_fuzz_targets_SOURCES = $(nodist_profview_SOURCES)
tests_fuzz_targets_LDADD = $(profview_LDADD)
tests_fuzz_targets_LDFLAGS = -fsanitize=fuzzer

fuzz: all bench/generate_spacetime tests/fuzz/targets
	PROFVIEW_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 \
		python3 '$(srcdir)/tests/fuzz/run.py' $(FUZZ_FLAGS)

.PHONY: fuzz
