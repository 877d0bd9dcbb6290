# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# An export loses no file, and every reader takes a pipe.

SAMPLE=$TOP/tests/formats/version-1.data
EXPORTS=(folded jsonl html pprof pftrace ctf)

host_a_failed_export_leaves_the_old_one() {
	for format in "${EXPORTS[@]}"; do
		stackring export "$SAMPLE" -o "out.$format"
		cp -r "out.$format" "before.$format"
		refused 1 'no selected event has a field "nope"' \
			stackring export "$SAMPLE" -o "out.$format" --where 'nope == 1'
		diff -r "before.$format" "out.$format"
		refused 1 'nope' stackring export "$SAMPLE" -o "new.$format" --where 'nope == 1'
		test ! -e "new.$format"
	done
	no_draft_is_left
}

host_an_export_never_replaces_a_trace() {
	cp "$SAMPLE" a
	cp "$SAMPLE" b
	ln a hard
	ln -s a soft
	for target in a ./a b hard soft; do
		for format in folded jsonl pprof perfetto; do
			refused 1 'is a trace, and an export never replaces one' \
				stackring export a --format $format -o $target
		done
	done
	refused 1 'is a trace' sh -c 'stackring export a >>b'
	mkdir folder
	cp a folder/metadata
	refused 1 'metadata' stackring export a --format ctf -o folder
	for file in a b hard folder/metadata; do
		cmp $file "$SAMPLE"
	done
}

host_an_export_leaves_a_shared_folder_as_it_is() {
	mkdir -m 1777 shared
	stackring export "$SAMPLE" --format ctf -o shared
	same "$(stat -c %a shared shared/metadata | xargs)" '1777 600'
}

host_pipes_devices_and_links_are_written_through() {
	stackring export "$SAMPLE" >expected
	mkfifo fifo
	cat fifo >piped &
	stackring export "$SAMPLE" --format folded -o fifo
	wait $!
	ln -s target link
	stackring export "$SAMPLE" --format folded -o link
	stackring export "$SAMPLE" --format folded -o /dev/null
	test -p fifo -a -L link -a -c /dev/null
	cmp piped expected
	cmp target expected
}

host_every_reader_takes_any_pipe() {
	local waits=$TOP/tests/formats/version-1-off-cpu.data command

	mkfifo fifo
	for command in script 'info --json' report 'report --why' 'report --off-cpu' \
		'export --format perfetto' 'export --format jsonl'; do
		# shellcheck disable=SC2086
		{
			stackring $command "$waits" >expected
			stackring $command <(cat "$waits") >substituted
			cat "$waits" >fifo &
			timeout 100 stackring $command fifo >named
		}
		test -s expected
		cmp expected substituted
		cmp expected named
	done
	same "$(stackring report --diff <(cat "$SAMPLE") <(cat "$waits") | tail -n +2)" \
		"$(stackring report --diff "$SAMPLE" "$waits" | tail -n +2)"
}
