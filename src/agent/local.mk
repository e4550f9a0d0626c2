# The library that `profview record` preloads. It has a rule of its own, since it must be a plain
# file beside the program in the build tree, and must never be built with a sanitizer.

agent_sources = \
	src/agent/agent.c src/agent/allocator.c src/agent/events.c src/agent/farewell.c \
	src/agent/frame_rules.c \
	src/agent/frames.c src/agent/gauges.c src/agent/handover.c src/agent/memprof.c \
	src/agent/native.c src/agent/outlet.c src/agent/runtime.c src/agent/table.c \
	src/agent/unwind.c
agent_headers = \
	src/agent/allocator.h src/agent/channel.h src/agent/events.h src/agent/farewell.h \
	src/agent/frame_rules.h \
	src/agent/frames.h src/agent/gauges.h src/agent/handover.h src/agent/machine.h \
	src/agent/memprof.h src/agent/native.h src/agent/outlet.h src/agent/runtime.h \
	src/agent/table.h src/agent/unwind.h
EXTRA_DIST += $(agent_sources) $(agent_headers)

if HAVE_RECORDER
agentdir = $(pkglibdir)
agent_DATA = libprofview-agent.so
CLEANFILES += $(agent_DATA)
endif

# Binding every symbol at once keeps the loader out of malloc, and off a stack that is nearly full.
libprofview-agent.so: $(agent_sources) $(agent_headers)
	$(AM_V_CCLD)$(CC) -D_GNU_SOURCE -I$(srcdir)/src $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) \
		-fno-sanitize=all -fno-lto -fPIC -fvisibility=hidden -fasynchronous-unwind-tables \
		$(agent_sources:%=$(srcdir)/%) -o $@ $(LDFLAGS) -fno-sanitize=all -shared -static-libgcc -lm \
		-Wl,-z,now,-z,initfirst,--wrap=_Unwind_Find_FDE
