#!/usr/bin/env bats
# The command line's contract: exit statuses, messages, and files that appear whole or not at all.
# shellcheck disable=SC2154 # bats sets $stderr and $stderr_lines

bats_require_minimum_version 1.5.0

setup() {
	data=$BATS_TEST_DIRNAME/../../../testdata
	cd "$BATS_TEST_TMPDIR" || exit
	mkdir work && cd work || exit
	export HOME=$PWD TMPDIR=$PWD
	cp "$data/fp.data" perf.data
}

coldflame() { "$COLDFLAME" "$@"; }

# usage: fails_with STATUS PATTERN ARGUMENT...
fails_with() {
	run "-$1" --separate-stderr coldflame "${@:3}"
	[[ ${#stderr_lines[@]} == 1 && $stderr =~ $2 && -z $output ]]
}

@test "unreadable inputs get one line with the file and the cause" {
	: >empty
	printf '\x89PNG\r\n\x1a\n\0\0\0\0\1\2' >picture
	head -c 60 perf.data >short
	{ head -c 16 perf.data; head -c 200 /dev/zero | tr '\0' '\377'; } >corrupt
	mkdir folder
	fails_with 1 'nowhere: No such file' fold nowhere
	fails_with 1 'empty: is empty' fold empty
	fails_with 1 'picture: not a perf capture' svg picture -o out.svg
	fails_with 1 'short: cut short inside its header' fold short
	fails_with 1 'corrupt: .*corrupt' info corrupt
	fails_with 1 'folder: is a directory' fold folder
	fails_with 1 'zero: not a perf capture' fold /dev/zero
	fails_with 1 'nosymbols: No such file' fold -s nosymbols
	[[ ! -e out.svg ]]
}

@test "wrong usage exits 2" {
	fails_with 2 'no such command' flod
	fails_with 2 'unknown option --nope' fold --nope
	fails_with 2 'needs a value' fold -e
	fails_with 2 'takes a number' fold -j 0
	fails_with 2 'does not apply to fold' fold --title x
	fails_with 2 'not .png' svg --format png
	fails_with 2 'BEFORE and AFTER' diff perf.data
	fails_with 2 'takes FROM,TO' fold --time 3,2
}

@test "a full disk is reported, and leaves the old file" {
	fails_with 1 '/dev/full: No space left' fold -o /dev/full
	echo old >out.svg
	ulimit -f 4
	fails_with 1 'out.svg: File too large' svg -o out.svg
	[[ $(cat out.svg) == old && $(ls -A) == $'out.svg\nperf.data' ]]
}

@test "a closed pipe ends quietly with status 1" {
	seq 100000 | sed 's/.*/m;f& 1/' >big
	coldflame fold big 2>errors | head -n 1 >/dev/null
	[[ ${PIPESTATUS[0]} == 1 && ! -s errors ]]
}

@test "no input is ever overwritten" {
	ln perf.data alias
	echo 'a 1' >stacks
	fails_with 1 'will not be overwritten' svg perf.data -o alias
	fails_with 1 'will not be overwritten' svg stacks -o perf.data
	fails_with 1 'will not be overwritten' fold stacks -o stacks
	cmp perf.data "$data/fp.data"
}

@test "an SVG does not land on a terminal" {
	run -0 script -qec "'$COLDFLAME' -s '$data/symbols' perf.data" /dev/null </dev/null
	[[ $output == *'wrote perf.svg'* ]]
	grep -q handle_request perf.svg
}

@test "a slow input shows progress on a terminal" {
	run -0 script -qec "{ head -c 5000 perf.data; sleep 1.3; tail -c +5001 perf.data; } |
		'$COLDFLAME' fold - -o out" /dev/null </dev/null
	[[ $output == *'coldflame: unpacking'* ]]
}

# usage: has_output_open PID
has_output_open() { [[ $(readlink "/proc/$1"/fd/* 2>/dev/null) == *"$PWD/out/"* ]]; }

@test "an interrupt while the output is open leaves the old file and nothing else" {
	seq 150000 | sed 's/.*/m;f& 1/' >big
	mkdir out
	for signal in INT TERM KILL; do
		# It runs in short steps until it is caught with the output open. A run that slips through is repeated.
		for _ in {1..20}; do
			echo old >out/result
			env --default-signal=INT "$COLDFLAME" export big -o out/result 3>&- &
			pid=$! caught=
			while [[ -z $caught ]] && kill -STOP $pid 2>/dev/null; do
				sleep 0.01
				if has_output_open $pid && [[ $(head -c 3 out/result) == old ]]; then
					caught=yes
					kill "-$signal" $pid
				fi
				kill -CONT $pid 2>/dev/null || true
				sleep 0.01
			done
			wait $pid && status=0 || status=$?
			[[ -z $caught ]] || break
		done
		[[ $caught && $status == $((128 + $(kill -l $signal))) ]]
		[[ $(ls -A out) == result && $(cat out/result) == old ]]
	done
}

@test "a file that shrinks while it is read is an error" {
	# Once the file is mapped, the wait for the second input gives the time to cut the symbols short.
	cp "$data/symbols/shop" .
	mkfifo later
	{ truncate -s 100 shop; cat perf.data; } >later 3>&- &
	fails_with 1 'shop: the file shrank' fold -s shop perf.data later
}

@test "-q silences warnings, and --strict objects to them" {
	run -3 --separate-stderr coldflame fold --strict -q
	[[ -n $output && -z $stderr ]]
	run -0 --separate-stderr coldflame fold --strict -s "$data/symbols"
	[[ -z $stderr ]]
}

@test "concurrent runs fill one cache" {
	for copy in 1 2 3 4 5 6 7 8; do cp "$data/symbols/shop" "shop$copy"; done
	printf '%s\n' shop? | xargs -P 8 -n 1 "$COLDFLAME" cache add -q
	[[ $(coldflame cache list | wc -l) == 1 ]]
	cmp .debug/.build-id/*/*/elf shop1
}

@test "every row of the manual's table of perf's commands runs" {
	cp perf.data A && cp perf.data B && cp perf.data FILE && cp "$data/symbols/shop" BINARY
	coldflame cache add BINARY
	mapfile -t rows < <(sed -n '/^INSTEAD OF/,/^\.EE/{s/\\-/-/g;s/^.\{37\}//;s/FUNCTION/serve/;/^[a-z]/p}' "$data/../man/coldflame.1")
	((${#rows[@]} >= 15))
	for row in "${rows[@]}"; do
		read -ra words <<<"$row"
		coldflame "${words[@]}" >out
		[[ -s out || $row == cache* ]]
	done
}

@test "every command and option is in the manual" {
	manual=$(sed 's/\\-/-/g' "$data"/../man/*.[17])
	coldflame --version | grep -q '^coldflame [0-9]'
	for command in $(coldflame --help | sed -n '/^commands/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
		[[ -e $data/../man/coldflame-$command.1 ]]
		for option in $(coldflame "$command" --help | grep -oE '^ +(-., )?--[a-z-]+' | grep -o -- '--.*'); do
			grep -qE -- "$option\b" <<<"$manual" || { echo "$option" && false; }
		done
	done
}
