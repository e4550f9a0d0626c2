# The terminal viewer.

libprofview_a_SOURCES += \
	src/tui/app.c src/tui/app.h src/tui/arrivals.c src/tui/arrivals.h src/tui/blocks_view.c \
	src/tui/calls_view.c src/tui/canvas.c src/tui/cells.c src/tui/cells.h src/tui/detours.c \
	src/tui/detours.h src/tui/escapes.c src/tui/escapes.h src/tui/filters_view.c \
	src/tui/flame_view.c src/tui/help_view.c src/tui/holders_view.c src/tui/info_view.c \
	src/tui/label_list.c src/tui/label_list.h src/tui/layout.c src/tui/leaks_view.c \
	src/tui/loader.c src/tui/loader.h src/tui/memory_view.c src/tui/moments.c \
	src/tui/moments.h src/tui/pen.c src/tui/pen.h src/tui/plot.c src/tui/plot.h \
	src/tui/prompt.c src/tui/prompt.h src/tui/query_controls.c src/tui/request.c \
	src/tui/request.h src/tui/screen.c src/tui/screen.h src/tui/search.c src/tui/search.h \
	src/tui/selected_line.c src/tui/source_view.c src/tui/stack_view.c src/tui/state.c \
	src/tui/state.h src/tui/subject.c src/tui/subject.h src/tui/table_view.c \
	src/tui/time_controls.c src/tui/timeline_view.c src/tui/tui.c src/tui/tui.h \
	src/tui/updates.c src/tui/view.c src/tui/view.h
