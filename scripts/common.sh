# shellcheck shell=bash
# What the scripts in this folder share. They source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

library_packages=(libelf-dev libdw-dev libarchive-dev libzstd-dev liblzma-dev zlib1g-dev libbz2-dev
	libdeflate-dev libiberty-dev libcapstone-dev libjansson-dev libpcre2-dev libtraceevent-dev
	libutf8proc-dev libprotobuf-c-dev nettle-dev)
build_packages=(build-essential autoconf automake pkg-config protobuf-c-compiler "${library_packages[@]}")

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
