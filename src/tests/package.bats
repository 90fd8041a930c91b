#!/usr/bin/env bats
# Each way of getting coldflame converts a capture outside the checkout. Needs root: scripts/test --package.

bats_require_minimum_version 1.5.0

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

# usage: build_static [ARCH]      builds it, and sets $static
build_static() {
	"$root/scripts/make-static" "$@"
	static=$root/.build/coldflame-static${1:+-$1}
	(($(stat -c %s "$static") <= 15 * 1024 * 1024))
	[[ $(readelf -lW "$static") != *INTERP* ]]
}

@test "the static binary passes the command tests" {
	build_static
	export COLDFLAME=$static SOURCE_ROOT=$root PYTHONDONTWRITEBYTECODE=1
	bats "$root/src/tests/cli"
	for file in "$root"/src/tests/cli/test_*.py; do
		python3 "$root/src/tests/support.py" "$file" | tee results
		grep -q '^ok' results
		run ! grep '^not ok' results
	done
}

@test "the static binary refuses --debuginfod, and does not advise it" {
	build_static
	DEBUGINFOD_URLS=file://$PWD run -1 "$static" fold fp.data --debuginfod
	[[ $output == *'--debuginfod is not in this build'* ]]
	strip symbols/shop -o stripped
	run -0 "$BUILD/src/coldflame" fold fp.data -s stripped
	[[ $output == *'add -s DEBUG-FILE'*'or --debuginfod'* ]]
	run -0 "$static" fold fp.data -s stripped
	[[ $output == *'add -s DEBUG-FILE'* && $output != *debuginfod* ]]
}

@test "the static binary packs and draws in an empty chroot" {
	build_static
	cp "$static" coldflame
	xz -dc "$root/testdata/dwarf.data.xz" >dwarf.data
	inside() { env -i "$(command -v chroot)" . /coldflame "$@"; }
	for capture in fp.data dwarf.data; do
		inside pack "$capture" -s symbols -o - >pack.tar.zst
		inside fold pack.tar.zst -o packed.folded
		"$BUILD/src/coldflame" fold "$capture" -s symbols | cmp - packed.folded
		for picture in out.svg out.html; do
			inside svg pack.tar.zst -o "$picture"
			grep -q handle_request "$picture"
		done
	done
	inside batch fp.data dwarf.data -s symbols --out-dir out
	grep -q dwarf out/index.html
	printf '\xef\xbb\xbfmain;größe𝑥 3\n' | iconv -f UTF-8 -t UTF-16LE >wide.folded
	[[ $(inside fold wide.folded) == 'main;größe𝑥 3' ]]
}

@test "the static binary for arm64 folds to the same bytes" {
	build_static arm64
	for capture in "$root"/testdata/*.data*; do
		"$BUILD/src/coldflame" fold "$capture" -s symbols >expected
		[[ -s expected ]]
		qemu-aarch64 "$static" fold "$capture" -s symbols | cmp - expected
	done
}
