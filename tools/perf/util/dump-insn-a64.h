/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The A64 counterparts of dump_insn() and arch_is_uncond_branch(), which decode
 * x86. They work on any host.
 */
#ifndef __PERF_DUMP_INSN_A64_H
#define __PERF_DUMP_INSN_A64_H

#include <stdbool.h>
#include <linux/types.h>

struct perf_insn;

/* The text lasts until the next call with @x. Sets *@lenp unless @inlen is too short. */
const char *dump_insn_a64(struct perf_insn *x, const u8 *inbuf, int inlen, int *lenp);

bool a64_is_uncond_branch(const u8 *inbuf, int inlen);

#endif /* __PERF_DUMP_INSN_A64_H */
