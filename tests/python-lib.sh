# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# Holds Python frames against the interpreter's own, which tests/programs/frames.py notes.

FRAMES=$TOP/tests/programs/frames.py
GETPGID=syscalls:sys_enter_getpgid

# record_frames TRACE 'OPTION...' PYTHON [SCENE...]
record_frames() {
	mkdir "$1.notes"
	# shellcheck disable=SC2086
	stackring record -o "$1" -e $GETPGID $2 -- $3 "$FRAMES" "$1.notes" "${@:4}" 2>"$1.log"
}

# have_the_noted_frames TRACE: each call does, with their files and lines.
have_the_noted_frames() {
	cat "$1".notes/* | jq -c . | sort >"$1.expected"
	stackring export --format jsonl --lines "$1" 2>/dev/null | jq -c 'select(.fields.pid >= 8388608)' >"$1.json"
	jq -c '[.pid, .fields.pid, (.user | map(select(startswith("py::"))))]' "$1.json" | sort | diff "$1.expected" - >"$1.diff" ||
		fail "$1: $(matches '^>' "$1.diff") stacks differ, such as: $(grep -m1 '^<' "$1.diff") $(grep -m1 '^>' "$1.diff")"
}

# are_the_interpreters TRACE LEAST: there are so many calls too, and 99% of their stacks are whole.
are_the_interpreters() {
	have_the_noted_frames "$1"
	jq -se --argjson least "$2" 'length >= $least and (map(select(.flags != [])) | length) * 100 <= length' "$1.json"
}

# Each loop has given way to its frames, and C code that calls back stands between the right two.
are_in_their_places() {
	jq -se 'map(select(.flags == []).user | map(sub(" \\(.*"; ""))) |
		all(index("_PyEval_EvalFrameDefault") | not) and
		(map(map(if startswith("py::") then . + " " else scan("^qsort|^_ctypes") + " " end) | add | strings | select(test("qsort")) |
			gsub("(?<word>[^ ]+ )\\k<word>+"; .word) | split(" ")[:5]) | unique) == [["py::mark", "_ctypes", "qsort", "_ctypes", "py::callbacks"]]' "$1.json"
}

# are_flagged_and_not_wrong TRACE: it is of tests/programs/scribble.py.
are_flagged_and_not_wrong() {
	holds "$1" 'map({flags, names: .user | map(select(startswith("py::"))) | unique}) | length == 6 and
		.[0] == {flags: [], names: ["py::<module>", "py::call", "py::main", "py::victim"]} and
		(.[1:] | all(.flags != [] and .names - ["py::call", "py::victim"] == []))'
}
