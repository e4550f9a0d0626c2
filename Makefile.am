ACLOCAL_AMFLAGS = -I build-aux

AM_CPPFLAGS = -D_GNU_SOURCE -D_DARWIN_C_SOURCE -DNCURSES_WIDECHAR=1 -D_FILE_OFFSET_BITS=64 \
	-DPKGDATADIR='"$(pkgdatadir)"' -DPKGLIBDIR='"$(pkglibdir)"' -I$(srcdir)/src \
	$(SQLITE_CFLAGS) $(HTTPD_CFLAGS) $(CURSES_CFLAGS) $(ZLIB_CFLAGS) $(ZSTD_CFLAGS) \
	$(JANSSON_CFLAGS) $(PCRE2_CFLAGS) $(BFD_CFLAGS) $(CAIRO_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
ARFLAGS = cr

program_libs = libprofview.a $(SQLITE_LIBS) $(HTTPD_LIBS) $(CURSES_LIBS) $(ZLIB_LIBS) \
	$(ZSTD_LIBS) $(JANSSON_LIBS) $(PCRE2_LIBS) $(CAIRO_LIBS) $(BFD_LDFLAGS) $(BFD_LIBS) -lm

check_PROGRAMS =
EXTRA_PROGRAMS =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = quickstart build-aux/need-packages \
	.npmrc eslint.config.js package.json package-lock.json tsconfig.json

dist_man_MANS = man/profview.1
nobase_dist_doc_DATA = README.md CONTRIBUTING.md COPYING \
	docs/api.md docs/architecture.md docs/cache.md docs/call-graph.md docs/compare.md \
	docs/concepts.md docs/emacs.md docs/export.md \
	docs/finding-a-leak.md docs/following.md docs/genode.md docs/holders.md docs/install.md docs/leaks.md \
	docs/input-files.md \
	docs/mame.md docs/memtrace.md docs/migrating.md docs/perfetto.md docs/performance.md \
	docs/pico.md docs/queries.md docs/recording.md docs/recording-format.md \
	docs/screenshot.png docs/spacetime.md docs/sql.md docs/symbols.md docs/terminal.md \
	docs/terminal.png docs/web.md docs/your-code.md

include src/local.mk
include src/export/local.mk
include src/tui/local.mk
include src/agent/local.mk
include src/perfetto/local.mk
include web/local.mk
include data/local.mk
include bench/local.mk
include tests/local.mk

# These folders go whole. EXTRA_DIST would add what the build has made in folders of the same names.
dist-hook:
	for folder in bench tests web; do cp -Rfp '$(srcdir)'/$$folder '$(distdir)' || exit; done
	chmod -R u+w '$(distdir)'
	cd '$(distdir)' && rm -f $(check_PROGRAMS) $(CLEANFILES) && \
		find . \( -name '*.o' -o -name .deps -o -name .dirstamp -o -name .libs \
		-o -name __pycache__ \) -prune -exec rm -rf {} +
