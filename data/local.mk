# Installed data: the demos, the Emacs package, shell completions, and the header for function logs.

demodir = $(pkgdatadir)/demo
dist_demo_DATA = \
	data/demo/desk.ml \
	data/demo/desk.profview.zst \
	data/demo/leak.ctf \
	data/demo/leak.ml \
	data/demo/shop-leak.spacetime.zst \
	data/demo/shop-leak.symbols \
	data/demo/shop.ml

emacsdir = $(datadir)/emacs/site-lisp
dist_emacs_DATA = data/profview.el

functionlogdir = $(includedir)
dist_functionlog_HEADERS = data/include/profview_profile.h

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = data/completions/profview

zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = data/completions/_profview
