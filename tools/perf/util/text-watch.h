/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which instructions an arm64 kernel patches. Comparing two copies of its text misses
 * a static key that was turned on and off again in between, or a BPF program that came
 * and went. Hardware breakpoints on the functions that write code do not, and cost
 * nothing until they are hit.
 */
#ifndef __PERF_TEXT_WATCH_H
#define __PERF_TEXT_WATCH_H

#include "etm-decoder/array.h"

/* Static keys, ftrace and BPF all call this, with the address as its first argument. */
#define TEXT_WATCH_PATCHER	"aarch64_insn_patch_text_nosync"
/* This puts a BPF program in place. Its third argument is the size. */
#define TEXT_WATCH_LOADER	"bpf_arch_text_copy"

struct perf_event_mmap_page;

/* One function on one CPU. */
struct text_breakpoint {
	int fd;
	bool has_size;
	struct perf_event_mmap_page *ring;
	u64 hits;
};

/* Whether every patch was reported, or else why not. */
enum text_watch_result {
	TEXT_WATCH_COMPLETE,
	TEXT_WATCH_NOT_STARTED,
	TEXT_WATCH_OVERRUN,
	TEXT_WATCH_HOTPLUG,
};

/* A zeroed one has not been started. */
struct text_watch {
	DECLARE_ETM_ARRAY(breakpoints, struct text_breakpoint);
	unsigned int nr_cpus;
};

/* It takes the functions' addresses, or 0 for one that is absent. Returns 0 or a negative errno. */
int text_watch__start(struct text_watch *watch, u64 patcher, u64 loader);
void text_watch__exit(struct text_watch *watch);

typedef void (*text_written_t)(void *data, u64 address, u64 size);

/* Report what was written since the last call. */
enum text_watch_result text_watch__read(struct text_watch *watch, text_written_t written,
					void *data);

#endif /* __PERF_TEXT_WATCH_H */
