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
