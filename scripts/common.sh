# shellcheck shell=bash
# What the scripts in this folder share. They source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

library_packages=(libelf-dev libdw-dev libarchive-dev libzstd-dev liblzma-dev zlib1g-dev libbz2-dev
	libdeflate-dev libiberty-dev libcapstone-dev libjansson-dev libpcre2-dev libtraceevent-dev
	libutf8proc-dev libprotobuf-c-dev nettle-dev)
build_packages=(build-essential autoconf automake pkg-config protobuf-c-compiler "${library_packages[@]}")
clang_packages=(ccache clang libclang-rt-dev lld llvm)

say() { echo "${0##*/}: $*" >&2; }

# Names the Debian packages that are missing, and then installs them.
need_packages() {
	local package missing=() as_root=()
	if ! command -v dpkg-query >/dev/null; then
		say "this is not Debian or Ubuntu; assuming that the equivalents of these are installed: $*"
		return
	fi
	for package in "$@"; do
		grep -qx installed < <(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0
	say "installing the missing packages: ${missing[*]}"
	((EUID == 0)) || as_root=(sudo)
	"${as_root[@]}" apt-get update -qq >&2 </dev/null
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# usage: need_command COMMAND PACKAGE      for a tool that may have come some other way
need_command() {
	command -v "$1" >/dev/null || need_packages "$2"
}

need_test_tools() {
	need_packages "${build_packages[@]}" libcmocka-dev bats python3 zstd xz-utils bzip2 bsdutils time \
		g++ clang lld mold llvm dwz debuginfod gcc-multilib strace python3-protobuf python3-zstandard protobuf-compiler
	need_command perf linux-perf || say "no perf: the tests that record are skipped"
	need_command go golang-go
	need_command rustc rustc
}

# Tests start Python hundreds of times, and a version manager's wrapper on PATH takes eight times as long to start.
use_system_python() {
	[[ -x /usr/bin/python3 ]] || return 0
	mkdir -p "$root/.build/python"
	ln -sf /usr/bin/python3 "$root/.build/python"
	PATH=$root/.build/python:$PATH
}

# Chromium and Firefox, and the npm packages that drive them and check the viewer's script.
need_browser() {
	local wanted=$root/src/tests/browser/package.json folder=$root/.build/npm
	need_command chromium chromium
	need_command firefox-esr firefox-esr
	need_command node nodejs
	need_command npm npm
	if ! cmp -s "$wanted" "$folder/installed.json"; then
		say "installing the npm packages of $wanted in $folder"
		mkdir -p "$folder"
		cp "$wanted" "$folder"
		quietly npm install --prefix "$folder" --no-audit --no-fund --ignore-scripts
		cp "$wanted" "$folder/installed.json"
	fi
	export NODE_PATH=$folder/node_modules PATH=$folder/node_modules/.bin:$PATH
}

# Runs a step of the build, and shows what it printed only if it fails.
quietly() {
	local output
	output=$("$@" 2>&1 </dev/null) || {
		echo "$output" >&2
		say "failed: $*"
		exit 1
	}
}

# usage: build_in FOLDER [CONFIGURE-ARGUMENT...]
# Sets $build to the folder. A checkout that was configured in place allows no other build.
build_in() {
	build=$1
	need_packages "${build_packages[@]}"
	if [[ -e $root/config.status && $build != "$root" ]]; then
		say "undoing the build in $root, which is in the way of this one"
		quietly make -C "$root" distclean
	fi
	[[ -x $root/configure ]] || quietly autoreconf -i "$root"
	mkdir -p "$build"
	if [[ ! -e $build/Makefile ]]; then
		say "building in $build"
		(cd "$build" && quietly "$root/configure" "${@:2}")
	fi
	quietly make -C "$build" -j"$(nproc)"
}

# The ordinary build. It is also left as src/coldflame, where a build in place would put it.
build_release() {
	if [[ -e $root/config.status ]]; then
		build_in "$root"
	else
		build_in "$root/.build/release"
		cmp -s "$build/src/coldflame" "$root/src/coldflame" ||
			cp --remove-destination "$build/src/coldflame" "$root/src/coldflame"
	fi
}

# usage: build_instrumented FOLDER [CONFIGURE-ARGUMENT...]
# Has ASan and UBSan, guides libFuzzer, and counts the lines that run if LLVM_PROFILE_FILE is set.
# The counters can be kept in a mapped file, where they outlast the workers that batch kills.
# It is not position-independent: relocating the sanitizers' tables would take longer than most runs.
# With ccache, the fuzzers' build compiles only the files that differ from the tests' build.
build_instrumented() {
	local coverage=(-fprofile-instr-generate=/dev/null -fcoverage-mapping
		-Xclang -fprofile-update=atomic -Xclang -mllvm -Xclang -runtime-counter-relocation)
	export CCACHE_DIR=${CCACHE_DIR:-$root/.build/ccache} CCACHE_NOHASHDIR=1
	need_packages "${clang_packages[@]}"
	build_in "$1" CC='ccache clang' CFLAGS="-O1 -g1 ${coverage[*]}" LDFLAGS='-fuse-ld=lld -no-pie' --enable-werror \
		--enable-sanitizers=address,undefined,fuzzer-no-link "${@:2}"
}
