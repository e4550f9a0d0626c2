# The output formats.

libprofview_a_SOURCES += \
	src/export/csv.c src/export/csv.h src/export/export.c src/export/export.h \
	src/export/folded.c src/export/gzip.c src/export/gzip.h src/export/html.c \
	src/export/merged.c src/export/merged.h src/export/perfetto.c src/export/perfetto.h \
	src/export/perfetto_output.c src/export/perfetto_output.h \
	src/export/perfetto_slices.c src/export/perfetto_stacks.c src/export/pprof.c \
	src/export/request.c src/export/request.h src/export/stat.c

libprofview_a_SOURCES += \
	src/export/picture/chart.c src/export/picture/flame.c src/export/picture/picture.c \
	src/export/picture/plot.c src/export/picture/plot.h src/export/picture/render.c \
	src/export/picture/render.h src/export/picture/scene.c src/export/picture/scene.h \
	src/export/picture/timeline.c

libprofview_a_SOURCES += src/report/graph.c
