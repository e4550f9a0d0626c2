# The output formats.

libprofview_a_SOURCES += \
	src/export/baked.c src/export/baked.h \
	src/export/csv.c src/export/csv.h src/export/csv_table.c src/export/csv_table.h \
	src/export/dot.c src/export/export.c \
	src/export/export.h src/export/filters.c src/export/filters.h \
	src/export/folded.c src/export/gzip.c src/export/gzip.h src/export/html.c \
	src/export/merged.c src/export/merged.h src/export/perfetto.c src/export/perfetto.h \
	src/export/perfetto_output.c src/export/perfetto_output.h \
	src/export/perfetto_slices.c src/export/perfetto_stacks.c src/export/pprof.c \
	src/export/options.c src/export/options.h src/export/stacks.c src/export/stacks.h \
	src/export/request.c src/export/request.h src/export/stat.c

libprofview_a_SOURCES += \
	src/export/picture/chart.c src/export/picture/flame.c src/export/picture/picture.c \
	src/export/picture/plot.c src/export/picture/plot.h src/export/picture/render.c \
	src/export/picture/render.h src/export/picture/scene.c src/export/picture/scene.h \
	src/export/picture/chart_panel.c src/export/picture/chart_panel.h \
	src/export/picture/graph.c src/export/picture/timeline.c

# The call graph. Only the program that lays it out links Graphviz.

libprofview_a_SOURCES += \
	src/answer/call_graph.c src/answer/call_graph.h src/layout/layout.c src/layout/layout.h \
	src/layout/protocol.h src/present/graph_drawing.c src/present/graph_drawing.h \
	src/present/graph_look.c src/present/graph_look.h src/report/graph.c \
	src/present/font.c src/present/font.h

if HAVE_GRAPHVIZ
layoutexecdir = $(pkglibdir)
layoutexec_PROGRAMS = profview-layout
endif
profview_layout_SOURCES = src/layout/program.c
profview_layout_CPPFLAGS = $(AM_CPPFLAGS) $(GRAPHVIZ_CFLAGS)
profview_layout_LDADD = $(GRAPHVIZ_LIBS) -lm
