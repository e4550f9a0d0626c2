# pftrace, the trace builder library.

pftrace_sources = src/perfetto/annotations.c src/perfetto/events.c src/perfetto/schema.h \
	src/perfetto/stacks.c src/perfetto/strings.c src/perfetto/trace.c src/perfetto/trace.h \
	src/perfetto/timeline.c src/perfetto/tracks.c src/perfetto/wire.h

lib_LTLIBRARIES = libpftrace.la
libpftrace_la_SOURCES = $(pftrace_sources)
# None of the program's flags: the library must build without its headers.
libpftrace_la_CPPFLAGS =
libpftrace_la_LDFLAGS = -version-info 1:0:1 -no-undefined -export-symbols-regex '^pftrace_'
include_HEADERS = src/perfetto/pftrace.h
dist_man_MANS += man/pftrace.3

# The program has its own copy, so that it runs from the build directory without a wrapper.
libprofview_a_SOURCES += $(pftrace_sources)

pkgconfig_DATA = pftrace.pc
pftrace.pc: src/perfetto/pftrace.pc.in Makefile
	$(AM_V_GEN)sed -e 's|@prefix[@]|$(prefix)|' -e 's|@libdir[@]|$(libdir)|' \
		-e 's|@includedir[@]|$(includedir)|' -e 's|@VERSION[@]|$(VERSION)|' \
		'$(srcdir)/src/perfetto/pftrace.pc.in' >$@
CLEANFILES += pftrace.pc

if HAVE_PYTHON
pymoduledir = $(pythondir)
dist_pymodule_DATA = src/perfetto/pftrace.py
retrobusdir = $(pkgdatadir)/retrobus
dist_retrobus_DATA = src/perfetto/retrobus_perfetto.py
endif

pftracedocdir = $(docdir)/pftrace
dist_pftracedoc_DATA = src/perfetto/LICENSE examples/toy_cpu.c

EXTRA_DIST += src/perfetto/pftrace.pc.in
