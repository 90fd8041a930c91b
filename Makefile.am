ACLOCAL_AMFLAGS = -I m4
SUBDIRS = src

dist_man_MANS = \
	man/coldflame-annotate.1 \
	man/coldflame-architecture.7 \
	man/coldflame-batch.1 \
	man/coldflame-cache.1 \
	man/coldflame-cfp.5 \
	man/coldflame-diff.1 \
	man/coldflame-export.1 \
	man/coldflame-fleet.1 \
	man/coldflame-fold.1 \
	man/coldflame-formats.7 \
	man/coldflame-graphs.7 \
	man/coldflame-explorer.7 \
	man/coldflame-incident.7 \
	man/coldflame-info.1 \
	man/coldflame-pack.1 \
	man/coldflame-recording.7 \
	man/coldflame-svg.1 \
	man/coldflame-symbols.7 \
	man/coldflame-timeline.1 \
	man/coldflame-top.1 \
	man/coldflame-performance.7 \
	man/coldflame.1

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/vendor-completions
dist_bashcompletion_DATA = scripts/completions/coldflame
dist_zshcompletion_DATA = scripts/completions/_coldflame
dist_pkgdata_SCRIPTS = scripts/slurm-batch

EXTRA_DIST = scripts testdata
