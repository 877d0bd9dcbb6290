# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# Names that arrive as a trace is read, and what stands in for them until then.
# needs: x86

GETPPID=syscalls:sys_enter_getppid
LAYOUTS=(known known-{fixed,gold,lld,static,packed})
CHAIN='["gamma_","beta","alpha","chain"]'

# innermost TRACE OPTION...: the distinct first four user frames, with no lines and without the inlined one.
innermost() {
	stackring export --format jsonl "$@" | jq -sc 'map(select(.comm != "sh").user | map(sub(" \\(.*"; "")) - ["call"] | .[:4]) | unique[]'
}

# as_first_format TRACE: rewrites it so that its objects have only their paths and build ids.
as_first_format() {
	unpack_trace "$1" | perl -0777 -MCompress::Zlib -ne '
		sub number { my ($value, $shift) = (0, 0); s/\A([\x80-\xff]*[\0-\x7f])//; $value |= ($_ & 127) << 7 * $shift++ for unpack "C*", $1; $value }
		sub leb { my $n = shift; ($n > 127 ? chr($n & 127 | 128) . leb($n >> 7) : chr $n) }
		while (length) {
			my ($type, $body) = (number(), substr $_, 0, number(), "");
			if ($type == 2) { local $_ = $body; my @words = (number(), number(), number(), number()); $body = join "", map { leb($_) } $words[0], 2, @words[2, 3] }
			print leb($type), leb(length $body), $body;
		}' >items
	zstd -qf items -o items.zst
	perl -0777 -MCompress::Zlib -ne '$block = pack("VV", length, -s "items") . $_;
		print "\x89STKRNG\n", pack("VV", 1, 0), "\xb1SRB", pack("V", crc32($block)), $block' items.zst
}

guest_a_stripped_program_is_named_later_by_its_build_id() {
	mkdir /tmp/bare
	for program in "${LAYOUTS[@]}"; do
		objcopy --strip-all "$BUILT/tests/$program" "/tmp/bare/$program"
	done
	refused 0 'no name for .* in /tmp/bare/known.*--debug-dir' stackring record -o trace -e $GETPPID -- sh -c 'for program in /tmp/bare/*; do $program chain 1; done'
	stackring record -o one -e $GETPPID -- /tmp/bare/known chain 1
}

host_a_stripped_program_is_named_later_by_its_build_id() {
	local id

	mkdir -p 'some folder/deep' whole wrong
	for program in "${LAYOUTS[@]}"; do
		objcopy --only-keep-debug "$BUILT/tests/$program" "some folder/deep/any name $program"
		cp "$BUILT/tests/$program" whole
	done
	same "$(innermost trace | matches gamma_)" 0
	same "$(innermost trace --debug-dir 'some folder') $(innermost trace --debug-dir whole)" "$CHAIN $CHAIN"
	stackring report one --stacks --debug-dir 'some folder' | grep -E 'gamma_ \(known.c:[0-9]+\)'
	as_first_format trace >old
	same "$(info old .format_version) $(innermost old --debug-dir 'some folder')" "1 $CHAIN"

	id=$(readelf -n whole/known | awk '/Build ID/ { print $3 }')
	mkdir -p {store,wrong}/.build-id/"${id:0:2}"
	cp 'some folder/deep/any name known' "store/.build-id/${id:0:2}/${id:2}.debug"
	same "$(STACKRING_DEBUG_DIR=store innermost one)" "$CHAIN"
	cp "$BUILT/tests/known-other" "wrong/.build-id/${id:0:2}/${id:2}.debug"
	same "$(innermost one --debug-dir wrong 2>said)" "$(innermost one)"
	grep 'is of another build, and was not used' said

	# Given the program, pprof names what we could not.
	stackring export one -o one.pprof
	go tool pprof -symbolize=local -traces whole/known one.pprof | awk '{ print $NF }' | xargs | grep 'gamma_ beta alpha chain'

	# debuginfod listens on every address, so it gets a network that has a loopback alone.
	unshare -rnpf --mount-proc bash -euo pipefail -c '. "$TOP/tests/lib.sh"; . "$TOP/tests/recorder/later.sh"; debug_files_are_fetched_only_on_request'
}

has_indexed() {
	DEBUGINFOD_CACHE_PATH=$(mktemp -d probe.XXXX) debuginfod-find debuginfo whole/known >/dev/null 2>&1
}

# Both servers are ours. The second takes a connection, and never answers.
debug_files_are_fetched_only_on_request() {
	local asked

	ip link set lo up
	unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY DEBUGINFOD_URLS
	refused 2 'has no server to ask; set DEBUGINFOD_URLS' stackring report one --debuginfod
	perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:8003", Listen => 9); open F, ">listening"; sleep 600' &
	debuginfod -vv -p 8002 -d :memory: -F 'some folder' 2>server.log &
	export DEBUGINFOD_URLS=http://127.0.0.1:8002 DEBUGINFOD_CACHE_PATH=$PWD/fetched
	eventually has_indexed

	asked=$(matches 'GET /buildid' server.log)
	same "$(innermost one --lines 2>/dev/null | matches gamma_) $(matches 'GET /buildid' server.log)" "0 $asked"
	same "$(innermost one --debuginfod)" "$CHAIN"
	stackring report one --stacks --debuginfod --lines | grep -E 'gamma_ \(known.c:[0-9]+\)'

	eventually test -e listening
	DEBUGINFOD_URLS=http://127.0.0.1:8003 DEBUGINFOD_TIMEOUT=1 DEBUGINFOD_CACHE_PATH=$PWD/unfetched \
		refused 0 'cannot fetch the debug file of .*no more were asked for' stackring report trace --debuginfod
	same "$(matches 'cannot fetch' refusal)" 1
}

guest_code_with_no_name_is_grouped_by_function() {
	head -c 600K /usr/bin/bash >/tmp/text
	stackring record -o sampled -F 5000 -- gzip -9 /tmp/text
	stackring record -o synced -e sys_enter_fdatasync,sys_enter_fsync -- \
		sh -c 'sqlite3 /tmp/grouped.db "create table t(a)"; rm /tmp/grouped.db /tmp/text.gz'
}

host_code_with_no_name_is_grouped_by_function() {
	# readelf has the functions' addresses, which in this file are their offsets.
	readelf -wf /usr/bin/gzip | sed -nE 's/.* FDE .*pc=0*([0-9a-f]+)\.\.0*([0-9a-f]+)/\1 \2/p' >functions
	query sampled '.[].user[0] // empty' | sed -n 's/"gzip+0x\(.*\)"/\1/p' >exact
	perl -e 'open F, "functions"; @all = map [map hex, split], <F>;
		while (<>) { $at = hex; printf "gzip+%#x\n", $$_[0] for grep $$_[0] <= $at && $at < $$_[1], @all }' exact |
		sort | uniq -c | awk '{ print $2, $1 }' >expected
	stackring report sampled --json --top 0 | jq -r '.rows | map(select(.user[0] // "" | startswith("gzip+"))) |
		group_by(.user[0])[] | "\(.[0].user[0]) \(map(.count) | add)"' | sort | diff expected -
	(($(sort -u exact | wc -l) > 4 * $(wc -l <expected)))
	stackring report sampled --functions | grep -F "$(sort -rnk2 expected | sed -n '1s/ .*//p')"
	stackring report synced | grep -E 'fdatasync .*< sqlite3PagerCommitPhaseOne'
}
