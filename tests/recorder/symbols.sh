# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# Names for user code, however it came and went. A shell calls getppid once itself.
# checked: asan

GETPPID=syscalls:sys_enter_getppid
PROGRAMS=$BUILT/tests

guest_every_linkers_layout_is_named() {
	stackring record -o trace -e $GETPPID -- sh -c \
		"for way in fixed gold $(by_machine lld fixed) static packed; do known-\$way chain 1; done"
}

host_every_linkers_layout_is_named() {
	same "$(query trace '.[1:] | map(.user[:4]) | [length, unique[]]')" '[5,["gamma_","beta","alpha","chain"]]'
}

guest_a_deleted_or_replaced_binary_never_gets_its_successors_names() {
	cat >/tmp/script <<-'END'
		cp $1/known-fixed /tmp/prog; /tmp/prog chain 1; caught-up $PPID; rm /tmp/prog
		cp $1/known-other /tmp/prog; /tmp/prog chain 2; caught-up $PPID
		cp $1/known-fixed /tmp/prog; /tmp/prog chain 3; caught-up $PPID
		cp $1/known-other /tmp/new; mv /tmp/new /tmp/prog; /tmp/prog chain 4; caught-up $PPID
		kill -STOP $PPID
		cp $1/known-fixed /tmp/unseen; /tmp/unseen chain 5; sleep 0.1; cp $1/known-other /tmp/unseen
		kill -CONT $PPID
	END
	stackring record -o trace -e $GETPPID -- sh /tmp/script "$PROGRAMS"
}

host_a_deleted_or_replaced_binary_never_gets_its_successors_names() {
	same "$(query trace '.[1:] | group_by(.pid) | map([length, (.[0].user[0] | sub("0x.*"; "0x"))])')" \
		'[[1,"gamma_"],[2,"other_"],[3,"gamma_"],[4,"other_"],[5,"unseen+0x"]]'
}

guest_a_reused_pid_and_a_path_in_another_mount_namespace_keep_their_own_names() {
	mkdir -p /tmp/place
	cp "$PROGRAMS/known-fixed" /tmp/place/prog
	stackring record -o trace -e $GETPPID -- taskset 1 sh -c "
		echo 20000 >/proc/sys/kernel/ns_last_pid; /tmp/place/prog chain 1
		echo 20000 >/proc/sys/kernel/ns_last_pid; known-other chain 1
		unshare -m sh -c 'mount -t tmpfs none /tmp/place; cp $PROGRAMS/known-other /tmp/place/prog
			/tmp/place/prog linger 1 &
			until grep -q sleep /proc/\$!/wchan; do sleep 0.05; done; caught-up \$0; kill \$!' \$PPID
		/tmp/place/prog chain 1"
}

host_a_reused_pid_and_a_path_in_another_mount_namespace_keep_their_own_names() {
	same "$(query trace 'map(select(.comm | test("prog|known"))) | [.[0].pid, .[1].pid, .[].user[0]]')" \
		'[20001,20001,"gamma_","other_","other_","gamma_"]'
}

guest_separate_debug_files_are_used_only_if_they_match() {
	local id folder

	id=$(readelf -n "$PROGRAMS/known-fixed" | awk '/Build ID/ { print $3 }')
	echo "$id" >id
	folder=/tmp/debug/.build-id/${id:0:2}
	mkdir -p "$folder" /tmp/stripped
	cd /tmp/stripped || exit
	cp "$PROGRAMS/known-fixed" prog.debug
	objcopy --strip-all --add-gnu-debuglink=prog.debug "$PROGRAMS/known-fixed" prog
	export STACKRING_DEBUG_DIR=/tmp/debug
	stackring record -o "$OLDPWD/by-link" -e $GETPPID -- ./prog chain 1
	mv prog.debug "$folder/${id:2}.debug"
	stackring record -o "$OLDPWD/by-id" -e $GETPPID -- ./prog chain 1
	cp "$PROGRAMS/known-other" "$folder/${id:2}.debug"
	cp "$PROGRAMS/known-other" prog.debug
	refused 0 'prog.debug is of another build' stackring record -o "$OLDPWD/wrong" -e $GETPPID -- ./prog chain 1
}

host_separate_debug_files_are_used_only_if_they_match() {
	same "$(query by-link '.[0].user[0]') $(query by-id '.[0].user[0]')" '"gamma_" "gamma_"'
	holds wrong '.[0].user[0] | test("^prog\\+0x[0-9a-f]{3,4}$")'
	stackring export wrong --format pprof | zgrep -qa "$(cat id)"
}

# needs: x86
guest_mangled_unloaded_generated_and_vdso_code_is_named() {
	stackring record -o trace -e $GETPPID,sys_enter_clock_getres -- \
		symbols "$PROGRAMS/first_plugin.so" "$PROGRAMS/other_plugin.so" >addresses
}

host_mangled_unloaded_generated_and_vdso_code_is_named() {
	local source=$TOP/tests/programs/symbols.cc

	same "$(uniq addresses | wc -l)" 1
	same "$(query trace 'map(.user[0])')" \
		'["shapes::Box<int>::open","core::fmt::write","mycrate::foo::bar","first_plugin","other_plugin","jit: a;b </script>\u001b 7","replaced","[unknown]","clock_getres"]'
	stackring script trace | grep -F '([vdso])'

	same "$(stackring export trace --lines --format jsonl 2>/dev/null | jq -sc '.[0].user[:2]')" \
		"[\"inlined_call (symbols.cc:$(sed -n '/LINE:inlined_call/=' "$source"))\",\"shapes::Box<int>::open (symbols.cc:$(sed -n '/LINE:open/=' "$source"))\"]"

	same "$(stackring export trace | flamegraph_total)" 9
	stackring export trace -o page.html
	same "$(drive page.html | jq -r .total)" '9 events'
}
