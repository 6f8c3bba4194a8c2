// SPDX-License-Identifier: GPL-2.0
/*
 * bpf load PATH BIT: load a branchy BPF program, and pin it. Each BIT gives other code.
 * bpf run PATH ROUNDS: run that program.
 */
#include <err.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define STEPS	40

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	int result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (result < 0)
		err(1, "command %d", command);
	return result;
}

static void load(const char *path, int bit)
{
	struct bpf_insn code[4 * STEPS + 4], *at = code;
	static union bpf_attr program, pin;

	*at++ = (struct bpf_insn){ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_prandom_u32 };
	*at++ = (struct bpf_insn){ BPF_ALU | BPF_MOV | BPF_X, BPF_REG_1, BPF_REG_0 };
	for (int i = 0; i < STEPS; i++) {
		int skip = 1 + (i + bit) % 2;

		*at++ = (struct bpf_insn){ BPF_ALU | BPF_MUL | BPF_X, BPF_REG_0, BPF_REG_1 };
		*at++ = (struct bpf_insn){ BPF_JMP | BPF_JSET | BPF_K, BPF_REG_0, 0, skip, 1 << bit };
		while (skip--)
			*at++ = (struct bpf_insn){ BPF_ALU | BPF_ADD | BPF_X, BPF_REG_0, BPF_REG_1 };
	}
	*at++ = (struct bpf_insn){ BPF_ALU | BPF_MOV | BPF_K, BPF_REG_0 };
	*at++ = (struct bpf_insn){ BPF_JMP | BPF_EXIT };

	program.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	program.insns = (uintptr_t)code;
	program.insn_cnt = at - code;
	program.license = (uintptr_t)"GPL";
	pin.pathname = (uintptr_t)path;
	pin.bpf_fd = bpf(BPF_PROG_LOAD, &program);
	bpf(BPF_OBJ_PIN, &pin);
}

static void run(const char *path, int rounds)
{
	static union bpf_attr get, trial;
	static char packet[64];

	get.pathname = (uintptr_t)path;
	trial.test.prog_fd = bpf(BPF_OBJ_GET, &get);
	trial.test.data_in = (uintptr_t)packet;
	trial.test.data_size_in = sizeof(packet);
	trial.test.repeat = rounds;
	bpf(BPF_PROG_TEST_RUN, &trial);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, "see bpf.c for the arguments");
	(strcmp(argv[1], "load") ? run : load)(argv[2], atoi(argv[3]));
	return 0;
}
