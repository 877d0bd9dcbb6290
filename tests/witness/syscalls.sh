# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# System calls with their strings. strace watches the very same calls.

WITNESSED=openat,mkdirat,renameat,renameat2,unlinkat,symlinkat,readlinkat,fchmodat,newfstatat,statx,chdir,execve,kill,bind,connect

# also: 6.1
guest_system_calls_are_as_strace_has_them() {
	busybox ip link set lo up
	mkdir /tmp/calls
	cat >/tmp/calls/script <<-'END'
		cd /tmp/calls
		mkdir -p tree/'a b' && echo x >tree/é && ln -s é tree/link && mv tree/link tree/other
		busybox tar cf tar tree && chmod 600 tar && rm -r tree nothing
		kill -CONT $$
		echo >/dev/udp/127.0.0.1/9
		echo >/dev/tcp/::1/81
		true
	END
	stackring record -o trace --syscalls $WITNESSED -- strace -qq -f -s 4096 -e signal=none -e trace=$WITNESSED -ff -o strace bash /tmp/calls/script
	rm -r /tmp/calls
}

# calls: each as its name, its strings, its open flags or its signal, and its result.
calls() {
	perl -ne 'next unless /(\w+)\((.*)\) += (?:-1 )?(\w+)/; ($name, $arguments, $result) = ($1, $2, $3);
		$arguments =~ s/\{sa_family=AF_INET, sin_port=htons\((\d+)\), sin_addr=inet_addr\("(.*?)"\)\}/"$2:$1"/;
		$arguments =~ s/\{sa_family=AF_INET6, sin6_port=htons\((\d+)\).*?"(.*?)".*\}/"[$2]:$1"/;
		$arguments =~ s/, \[.*// if $name eq "execve";
		$arguments =~ s/\\([0-7]{3})/chr oct $1/ge;
		@words = $arguments =~ /("[^"]*"|AT_FDCWD|\bO_[A-Z_|]+|SIG[A-Z]+)/g;
		splice @words, 2 if $name eq "readlinkat";
		print "$name @words $result\n"'
}

host_system_calls_are_as_strace_has_them() {
	local file

	stackring script trace >listed
	# Its first child stops itself before strace has begun to watch.
	for file in strace.*; do
		diff <(calls <"$file") <(grep -E "^ *[0-9.]+  [^ ]+ ${file#*.}  " listed | calls | grep -vx 'kill SIGSTOP 0')
	done
	cat strace.* | calls >all
	[ "$(wc -l <all)" -gt 80 ]
	grep -x 'connect "127.0.0.1:9" 0' all
	grep -xF 'connect "[::1]:81" ECONNREFUSED' all
	grep -x 'kill SIGCONT 0' all
	grep -x 'openat AT_FDCWD "tree/é" O_WRONLY|O_CREAT|O_TRUNC 3' all
	answer trace '.rows | length == 1 and .[0].by.ret == "ENOENT"' --failed --where 'filename == nothing' --by ret --comm rm
	same "$(stackring script trace --where 'path ~ "*link"' --comm mv | calls | grep -c '^rename')" "$(grep -c '^rename.*link' all)"
	refused 0 'another name than "filename" for its path; write path' stackring script trace --where 'filename ~ "*link"'
}

# also: 6.1 debug
guest_a_string_that_is_cut_or_unreadable_says_so() {
	start_recording entries -a -e sys_enter_faccessat,sys_enter_renameat2,sys_enter_sethostname,sys_enter_write
	stackring watch --syscalls faccessat,lseek,mkdir,clone --stacks none -- sh -c '(paths); true' >watched
	stop_recording
	stackring watch --syscalls FACCESSAT --json --failed -- paths >json
}

host_a_string_that_is_cut_or_unreadable_says_so() {
	local brief='map(select(.comm == "paths" and (.event | endswith("faccessat")) and (.strings.filename // "" | startswith("/etc") | not)) |
		[(.strings | if . then .filename | if length > 99 then length else . end else "none" end), .cut[]?])'
	local rest='["/edge"],[null],["none"],[4095],[4096,"filename"],["/\u001b[2J\n\"*"]]'

	same "$(query entries "$brief")" '[["/untouched"],[null],'"$rest"
	same "$(jq -sc "$brief" json)" '[["/untouched"],["/untouched"],'"$rest"
	jq -se 'all(.latency > 0 and .fields.ret < 0)' json
	holds entries 'map(select(.comm == "paths" and (.event | endswith("renameat2"))).cut) == [["oldname", "newname"]]'
	same "$(unpack_trace entries | matches -a 'top secret')" 0
	grep -E '^paths [0-9]+  faccessat\(AT_FDCWD, "/untouched", 1\) = ENOENT  [0-9.]+ [mun]?s$' watched
	grep -F '(AT_FDCWD, (unreadable), 3) = EFAULT' watched
	grep -F '(AT_FDCWD, NULL, 4) = EFAULT' watched
	grep -F 'ttt"..., 6) = ENAMETOOLONG' watched
	grep -F 'lseek(3, -5, 2) = ' watched
	same "$(grep -F '(...)' watched | cut -d' ' -f4-)" 'mkdirat(...) = EPERM  (its entry was not seen)'
	grep -F '"/\x1b[2J\x0a\x22*", 7)' watched
}

STRING_TESTS=('filename == /edge' 'filename ~ "/e*" && filename != /etc/ld.so.preload' 'filename != /edge' 'filename == "/e*"' 'filename ~ "!*t*" || mode == 4')

guest_filters_and_totals_go_by_a_string() {
	local i

	stackring record -o all -e sys_enter_faccessat -- paths
	for i in "${!STRING_TESTS[@]}"; do
		stackring record -o "filtered$i" -e sys_enter_faccessat --filter "${STRING_TESTS[i]}" -- paths
	done
	stackring record -o totals -e sys_exit_openat --filter 'ret == ENOENT && filename ~ "/no*"' --aggregate --by path -- \
		sh -c 'cat /no1 /no2 /no2 /other; true'
	stackring record -o writes -e sys_enter_openat --filter 'flags & O_CREAT && dfd == AT_FDCWD' -- sh -c ': >/tmp/made; rm /tmp/made'
	stackring watch --syscalls faccessat --filter 'path == /edge' --stacks none -- paths >chosen
	refused 1 'can have 256 bytes in all' stackring record -e sys_enter_openat --filter "path ~ \"*$(printf %0200d 1)\" || path ~ \"*$(printf %0200d 2)\"" -- true
	refused 1 'no result yet' stackring record --syscalls openat --filter 'ret < 0' -- true
	refused 1 'no system call "opne"' stackring record --syscalls read,opne -- true
	refused 1 'has no field "filename"' stackring record --syscalls openat,read --filter 'filename == x' -- true
	refused 1 'only an address' stackring record -e sys_enter_write --filter 'buf == "x"' -- true
}

host_filters_and_totals_go_by_a_string() {
	local i counts=()

	for i in "${!STRING_TESTS[@]}"; do
		same "$(query "filtered$i" 'map(.fields.mode)')" \
			"$(stackring export --format jsonl all --where "${STRING_TESTS[i]}" | jq -sc 'map(.fields.mode)')"
		counts+=("$(query "filtered$i" 'map(select(.strings.filename != "/etc/ld.so.preload")) | length')")
	done
	same "$(grep -o 'faccessat(.*)' chosen)" 'faccessat(AT_FDCWD, "/edge", 2)'
	same "${counts[*]}" '1 1 4 0 4'
	answer totals '[.rows[] | [.by.path, .count]] == [["/no2", 2], ["/no1", 1]]' --by path
	holds writes 'map(.strings.filename) == ["/tmp/made"]'
}
