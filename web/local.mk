# The page, built into the program. embed.sh finds the files itself, and leaves its output alone
# when none has changed.

nodist_libprofview_a_SOURCES = web/assets.c
CLEANFILES += web/assets.c

web/assets.c: look-at-web
	$(AM_V_at)$(MKDIR_P) web && $(SHELL) '$(srcdir)/web/embed.sh' '$(srcdir)/web' $@

.PHONY: look-at-web
look-at-web:
