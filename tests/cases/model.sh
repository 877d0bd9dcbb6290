# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The ring protocol, searched exhaustively by spin.

# search DEFINITION...: prints the errors found, and the states seen.
search() {
	spin "$@" -a "$TOP/tests/model/ring.pml" >spin.log
	gcc -w -O1 -DSAFETY -DMEMLIM=12000 -o pan pan.c
	./pan -m100000 -w"$(size 22 27)" >pan.log || true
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
	proves -DOUTER=2 -DINNER=1
	[ -n "${FULL-}" ] || return 0
	proves -DOUTER=2 -DINNER=2
	proves -DOUTER=1 -DINNER=4 -DLONGEST=2
	proves -DOUTER=2 -DINNER=1 -DCHUNKS=4
}

host_the_model_fails_without_each_of_its_rules() {
	local bugs=(NO_WRAP_COUNT NO_RECHECK) errors

	[ -z "${FULL-}" ] || bugs+=(NO_RETRY NO_REWRITE NO_TAIL_FLAG FREES_OPEN_CHUNK LOSS_READ_LATE NO_LAP_CHECK)
	for bug in "${bugs[@]}"; do
		read -r errors _ < <(search "-DBUG_$bug" -DOUTER=2 -DINNER=4)
		same "$bug $errors" "$bug 1"
		grep -m1 'assertion violated' pan.log
	done
}
