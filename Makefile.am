ACLOCAL_AMFLAGS = -I build-aux

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -DPKGDATADIR='"$(pkgdatadir)"' \
	$(SQLITE_CFLAGS) $(HTTPD_CFLAGS) $(CURSES_CFLAGS) $(ZLIB_CFLAGS) $(ZSTD_CFLAGS) \
	$(JANSSON_CFLAGS) $(CAIRO_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla

bin_PROGRAMS = profview
check_PROGRAMS =
EXTRA_PROGRAMS =
dist_man_MANS = man/profview.1
BUILT_SOURCES =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = quickstart

include sources.mk

core_libs = $(SQLITE_LIBS) $(ZLIB_LIBS) $(ZSTD_LIBS) $(JANSSON_LIBS) $(BFD_LIBS)

profview_SOURCES = $(core_sources) $(front_sources)
nodist_profview_SOURCES =
profview_LDADD = $(core_libs) $(HTTPD_LIBS) $(CURSES_LIBS) $(CAIRO_LIBS)

include src/perfetto/local.mk
include web/local.mk
include data/local.mk
include bench/local.mk
include tests/local.mk
