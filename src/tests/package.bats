#!/usr/bin/env bats
# Each way of getting coldflame converts a capture outside the checkout. Needs root: scripts/test --package.

setup() {
	root=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
	cd "$BATS_TEST_TMPDIR" || exit
	cp -r "$root/testdata/fp.data" "$root/testdata/symbols" .
}

converts() { "$1" svg fp.data -s symbols -o out.svg && grep -q handle_request out.svg; }

@test "the installed .deb" {
	"$root/scripts/make-deb"
	dpkg -i coldflame_*.deb
	converts /usr/bin/coldflame
	contents=$(dpkg -c coldflame_*.deb)
	dpkg -r coldflame
	[[ $contents == *coldflame-diff.1.gz* && $contents == *completions/coldflame* && $contents == *_coldflame* ]]
}

@test "the tarball passes distcheck, which installs it" {
	make -C "$BUILD" -j"$(nproc)" distcheck DISTCHECK_CONFIGURE_FLAGS=CFLAGS=-O0
	tar xf "$BUILD"/coldflame-*.tar.gz
	(cd coldflame-*/ && ./configure CFLAGS=-O0 && make -j"$(nproc)")
	converts coldflame-*/src/coldflame
}

@test "a clone, built in place with clang" {
	git clone -q "file://$root" clone
	(cd clone && autoreconf -i && ./configure CC=clang CFLAGS=-O0 --enable-werror && make -j"$(nproc)")
	converts clone/src/coldflame
}
