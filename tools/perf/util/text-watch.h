/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which instructions an arm64 kernel patches. Comparing two copies of its text misses
 * a static key that was turned on and off again in between. A hardware breakpoint on
 * the function that patches does not, and costs nothing until it is hit.
 */
#ifndef __PERF_TEXT_WATCH_H
#define __PERF_TEXT_WATCH_H

#include "etm-decoder/array.h"

/* Static keys, ftrace and BPF all call this, with the address as its first argument. */
#define TEXT_WATCH_FUNCTION	"aarch64_insn_patch_text_nosync"

struct perf_event_mmap_page;

struct text_watch_cpu {
	int fd;
	struct perf_event_mmap_page *ring;
	u64 hits;
};

/* A zeroed one watches nothing. */
struct text_watch {
	DECLARE_ETM_ARRAY(cpus, struct text_watch_cpu);
};

/* @function is the address of TEXT_WATCH_FUNCTION. Returns 0 or a negative errno. */
int text_watch__start(struct text_watch *watch, u64 function);
void text_watch__exit(struct text_watch *watch);

/* Report each address that was patched since the last call. False if there were too many. */
bool text_watch__read(struct text_watch *watch, void (*patched)(void *data, u64 address),
		      void *data);

#endif /* __PERF_TEXT_WATCH_H */
