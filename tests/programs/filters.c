// SPDX-License-Identifier: GPL-2.0-only
/*
 * Loads three BPF programs in turn, and runs each for a moment under its name. Each calls a helper.
 */
#include <err.h>
#include <linux/bpf.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
	const struct bpf_insn code[] = {
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_prandom_u32 }, { BPF_ALU64 | BPF_MOV },
		{ BPF_JMP | BPF_EXIT }
	};
	char packet[64] = "";

	for (int turn = 0; turn < 3; turn++) {
		union bpf_attr load = {
			.prog_type = BPF_PROG_TYPE_SOCKET_FILTER, .insn_cnt = 3,
				     .insns = (long)code, .license = (long)"GPL"
		};
		static union bpf_attr run;

		sprintf(load.prog_name, "turn%d", turn);
		prctl(PR_SET_NAME, load.prog_name);
		run.test.prog_fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
		run.test.data_in = (long)packet;
		run.test.data_size_in = sizeof(packet);
		run.test.repeat = 5;
		if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof(run)))
			err(1, "bpf");
		close(run.test.prog_fd);
		usleep(150000);
	}
	return 0;
}
