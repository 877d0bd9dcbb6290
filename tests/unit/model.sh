# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The ring protocol, searched exhaustively by spin.

# search DEFINITION...: prints the errors found, and the states seen.
search() {
	spin "$@" -a "$TOP/tests/model/ring.pml" >spin.log
	gcc -w -O1 -DSAFETY -DMEMLIM=6000 -o pan pan.c
	./pan -m100000 -w"$(size 22 26)" >pan.log || true
	! grep -E 'too small|MEMLIM|out of memory' pan.log >&2 || fail "the search was cut short"
	awk '/errors:/ { printf "%s ", $NF } /states, stored/ { printf "%d\n", $1 }' pan.log
}

proves() {
	local errors states

	read -r errors states < <(search "$@")
	echo "$*: $states states"
	[ "$errors" = 0 ] || fail "$(head -n 3 pan.log)"
}

host_the_model_delivers_whole_once_and_in_order() {
	proves -DOUTER=1 -DINNER=1 -DWAKEUPS
	proves -DOUTER=2 -DINNER=1 -DLONGEST=1
	proves -DOUTER=2 -DINNER=0 -DWEAK
	[ -n "${FULL-}" ] || return 0
	proves -DOUTER=1 -DINNER=1
	proves -DOUTER=3 -DINNER=0
	proves -DOUTER=2 -DINNER=2 -DLONGEST=1
	proves -DOUTER=2 -DINNER=1 -DWAKEUPS
	proves -DOUTER=2 -DINNER=1 -DATTEMPTS=1 -DCHUNKS=4
	proves -DOUTER=1 -DINNER=1 -DWEAK
	proves -DOUTER=2 -DINNER=1 -DLONGEST=1 -DWEAK
	proves -DOUTER=1 -DINNER=1 -DWAKEUPS -DWEAK
}

# breaks DEFINITION...
breaks() {
	local errors

	read -r errors _ < <(search -DOUTER=2 "$@")
	same "$1 $errors" "$1 1"
	grep -m1 'assertion violated' pan.log
}

host_the_model_fails_without_each_of_its_rules() {
	breaks -DBUG_NO_WRAP_COUNT -DINNER=0
	[ -n "${FULL-}" ] || return 0
	for bug in NO_RETRY NO_REWRITE NO_TAIL_FLAG FREES_OPEN_CHUNK LOSS_READ_LATE; do
		breaks -DBUG_$bug -DINNER=0
	done
	breaks -DBUG_NO_APPEND_FLAG -DINNER=2 -DLONGEST=2
	breaks -DBUG_NO_RECHECK -DINNER=0 -DWAKEUPS
	breaks -DBUG_NO_LAP_CHECK -DINNER=2 -DLONGEST=1
}

host_the_model_fails_without_each_barrier_that_stands_alone() {
	for barrier in PUBLISH LOAD_LOST LOAD_WORD TAKE RETRY; do
		breaks -DRELAXED=$barrier -DINNER=0 -DWEAK
	done
}
