# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Each version of Python, as conda-forge builds it. "make test-pythons" runs these.
# needs: x86
# shellcheck source=tests/python-lib.sh
. "$TOP/tests/python-lib.sh"

guest_each_versions_frames_are_the_interpreters_own() {
	for version in 3.11 3.12 3.13 3.14; do
		record_frames $version '' "$BUILT/pythons/$version/bin/python"
		stackring record -o $version.broken -e "$GETPGID" -- "$BUILT/pythons/$version/bin/python" "$TOP/tests/programs/scribble.py"
	done
	record_frames trampolines '' "$BUILT/pythons/3.13/bin/python -X perf" callbacks generators
}

host_each_versions_frames_are_the_interpreters_own() {
	for version in 3.11 3.12 3.13 3.14; do
		are_the_interpreters $version 700
		are_in_their_places $version
		are_flagged_and_not_wrong $version.broken
	done
	have_the_noted_frames trampolines
}

# is_refused FOLDER REASON
is_refused() {
	refused 0 "no Python frames for .*: $2\$" stackring record -o "$1" -e "$GETPGID" -- "$BUILT/pythons/$1/bin/python" -Sc 'import os; os.getpgid(0)'
	same "$(matches 'no Python' refusal)" 1
}

guest_a_python_that_is_not_known_gets_native_frames_and_a_reason() {
	is_refused 3.10 'it is older than 3.11'
	is_refused 3.15 'it is 3.15, and not one of 3.11 to 3.14'
	is_refused free-threaded 'it is 3.14, and a free-threaded build'
}

host_a_python_that_is_not_known_gets_native_frames_and_a_reason() {
	for trace in 3.10 3.15 free-threaded; do
		holds $trace 'length == 1 and (.[0] | .flags == [] and (.user | all(startswith("py::") | not) and any(test("EvalFrameDefault"))))'
	done
}

# Each has the same versions of code, and often the same addresses.
guest_subinterpreters_keep_their_own_names() {
	stackring record -o trace -e "$GETPGID" -- "$BUILT/pythons/3.14/bin/python" -c 'import _interpreters as sub, threading
for n in range(6):
    one = sub.create()
    thread = threading.Thread(target=sub.exec, args=(one, f"import os\ndef f{n}(): os.getpgid(0)\nf{n}()"))
    thread.start(); thread.join(); sub.destroy(one)'
}

host_subinterpreters_keep_their_own_names() {
	holds trace 'map(.user | map(select(startswith("py::")))[0]) == [range(6) | "py::f\(.)"]'
}

# Versions of code begin again, and often its addresses do too.
guest_a_python_that_starts_again_has_its_new_names() {
	for n in $(seq 0 7); do
		code+=("import posix"$'\n'"def f$n(): posix.getpgid(0)"$'\n'"f$n()")
	done
	for version in 3.12 3.13 3.14; do
		PYTHONHOME=$BUILT/pythons/$version PYTHONHASHSEED=0 stackring record -o $version -e "$GETPGID" -- \
			embed "$BUILT/pythons/$version/lib/libpython$version.so" again "${code[@]}"
	done
}

host_a_python_that_starts_again_has_its_new_names() {
	for version in 3.12 3.13 3.14; do
		holds $version 'map(.user | map(select(startswith("py::")))[0]) == [range(8) | "py::f\(.)"]'
	done
}
