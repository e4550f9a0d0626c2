# `make check` runs the unit tests and drives the program; it needs no Node.js.

unit_tests = tests/unit/test_base tests/unit/test_cache tests/unit/test_leaks \
	tests/unit/test_pattern tests/unit/test_dominators
check_PROGRAMS += $(unit_tests)
tests_unit_test_base_LDADD = $(program_libs) $(CMOCKA_LIBS)
tests_unit_test_cache_LDADD = $(program_libs) $(CMOCKA_LIBS)
tests_unit_test_dominators_LDADD = $(program_libs) $(CMOCKA_LIBS)
tests_unit_test_leaks_LDADD = $(program_libs) $(CMOCKA_LIBS)
tests_unit_test_pattern_LDADD = $(program_libs) $(CMOCKA_LIBS)

test_environment = PROFVIEW_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1
run_pytest = $(test_environment) $(PYTEST) -p no:cacheprovider $(PYTEST_FLAGS)

check-local:
	for test in $(unit_tests); do ./$$test || exit; done
	$(run_pytest) '$(srcdir)/tests'

# `all` runs a make of its own. Anything else that a target needs is built after that one has ended,
# or with -j the two would build the same files at once.

# The exports, judged by the real pprof and Perfetto, which tests/outside/install provides.
check-outside: check-pprof check-perfetto

check-pprof: all
	$(run_pytest) '$(srcdir)/tests/outside' -m 'not perfetto'

check-perfetto: all
	$(MAKE) $(AM_MAKEFLAGS) bench/generate_memtrace
	$(run_pytest) '$(srcdir)/tests/outside' -m perfetto

# The recorder and the reader of heaps, with the ocamlopt that is on the PATH. It must be of
# OCAML_VERSION, if that is given.
check-ocaml:
	ocamlopt -version | grep '^$(OCAML_VERSION)'
	$(run_pytest) '$(srcdir)/tests/record/test_ocaml.py' '$(srcdir)/tests/holders'

# What uses src/base/system.c, for a build that lacks Linux's own calls. See .ci/fallbacks.
fallback_tests = server symbols pico/test_record.py holders/test_cores.py core/test_cache.py \
	answers/test_call_graph.py export/test_export_command.py
check-fallbacks: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)
	for test in $(unit_tests); do ./$$test || exit; done
	cd '$(srcdir)/tests' && $(run_pytest) -m 'not slow and not linux' $(fallback_tests)

# The large and the public inputs, which are not in the repository.
check-corpus: all
	@test -d '$(CORPUS)' || { echo 'usage: make check-corpus CORPUS=DIR' >&2; exit 2; }
	PROFVIEW_CORPUS='$(CORPUS)' $(run_pytest) '$(srcdir)/tests/large'

# Installs from the tarball, and from a clone of the last commit.
check-install: all
	$(MAKE) $(AM_MAKEFLAGS) dist
	$(run_pytest) '$(srcdir)/tests/install'

# Needs clang, and a build with -fsanitize=fuzzer-no-link. FUZZ_FLAGS=--help lists the options.
EXTRA_PROGRAMS += tests/fuzz/targets
tests_fuzz_targets_SOURCES = tests/fuzz/targets.c tests/fuzz/exercise.c tests/fuzz/exercise.h
tests_fuzz_targets_LDADD = $(program_libs)
tests_fuzz_targets_LDFLAGS = -fsanitize=fuzzer

fuzz: all
	$(MAKE) $(AM_MAKEFLAGS) tests/fuzz/targets
	$(test_environment) python3 '$(srcdir)/tests/fuzz/run.py' $(FUZZ_FLAGS)

.PHONY: check-outside check-pprof check-perfetto check-ocaml check-fallbacks check-corpus \
	check-install fuzz
