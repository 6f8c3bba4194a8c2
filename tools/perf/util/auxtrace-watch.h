/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf record must notice in the kernel's records as they go by on their
 * way to the file: that the trace was throttled, and what the kernel says only
 * once although each file of --switch-output needs it to decode its trace.
 */
#ifndef __PERF_AUXTRACE_WATCH_H
#define __PERF_AUXTRACE_WATCH_H

#include <stddef.h>

#include "synthetic-events.h"

struct auxtrace_watch;
struct evsel;
struct machine;
struct perf_tool;

/* Returns NULL if out of memory. The other functions do nothing with a NULL @watch. */
struct auxtrace_watch *auxtrace_watch__new(struct evsel *trace, bool follow_forks);
void auxtrace_watch__delete(struct auxtrace_watch *watch);

/*
 * Look at bytes from a ring buffer. A record that they leave unfinished must go
 * on in the next call. Returns 0 or -ENOMEM.
 */
int auxtrace_watch__feed(struct auxtrace_watch *watch, const void *bytes, size_t size);

/*
 * Start a new file with the hardware IDs of the trace, and the mappings of the
 * processes that were forked so far and still run. Returns 0 or the error of
 * @process.
 */
int auxtrace_watch__synthesize(struct auxtrace_watch *watch, const struct perf_tool *tool,
			       perf_event__handler_t process, struct machine *machine);

/* Tell the user if the trace was throttled. */
void auxtrace_watch__warn(const struct auxtrace_watch *watch);

#endif /* __PERF_AUXTRACE_WATCH_H */
