// SPDX-License-Identifier: GPL-2.0-only
/* hide EVENT-ID COMMAND...: runs it with a BPF program on the event that always returns 0. */
#include <err.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const struct bpf_insn code[] = { { BPF_ALU64 | BPF_MOV | BPF_K }, { BPF_JMP | BPF_EXIT } };
	static union bpf_attr program = { .prog_type = BPF_PROG_TYPE_TRACEPOINT, .insn_cnt = 2 };
	struct perf_event_attr event = { PERF_TYPE_TRACEPOINT, sizeof(event), atoi(argv[1]) };
	int counter = syscall(SYS_perf_event_open, &event, -1, 0, -1, 0);

	program.insns = (uintptr_t)code;
	program.license = (uintptr_t)"GPL";
	if (ioctl(counter, PERF_EVENT_IOC_SET_BPF,
		  syscall(SYS_bpf, BPF_PROG_LOAD, &program, sizeof(program))))
		err(1, "attaching");
	execvp(argv[2], argv + 2);
	err(1, "%s", argv[2]);
}
