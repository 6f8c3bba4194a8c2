/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Marks in a recording that say when the trace was on.
 *
 * perf record turns the trace off and on for --delay, --control, snapshots and
 * --switch-output, and the kernel writes nothing that is sure to show it. A
 * thread can then run unseen, and go on from the address where it was last seen.
 *
 * A mark is an UNTHROTTLE (on) or THROTTLE (off) record of the trace event. Its
 * stream_id is 0, which the kernel's never is. Its time field is on the clock
 * of the samples, and its sample_id is zeros, as in any record that perf makes.
 * All CPUs and threads were traced from an on mark to the next off mark. Any of
 * them may not have been at other times, such as before the first mark.
 *
 *	ioctls		enable 0, 1			disable 0, 1
 *	marks			     on ------------ off
 */
#ifndef __PERF_AUXTRACE_MARKS_H
#define __PERF_AUXTRACE_MARKS_H

#include <stdbool.h>
#include <time.h>
#include <linux/types.h>
#include <perf/event.h>

#include "synthetic-events.h"
#include "tsc.h"

struct evsel;
struct perf_event_mmap_page;
struct perf_tool;
struct record_opts;

/**
 * struct auxtrace_marks - every function does nothing while this is zeroed.
 * @trace: the trace event.
 * @tool: for @process.
 * @process: writes a record.
 * @opts: says which clock the samples are on.
 * @conversion: from the counter to that clock, unless @opts names one.
 * @on: the last mark in the file is an on mark.
 * @on_at: when that was.
 * @seen_on: the latest time at which @trace is known to have been enabled.
 */
struct auxtrace_marks {
	struct evsel *trace;
	const struct perf_tool *tool;
	perf_event__handler_t process;
	const struct record_opts *opts;
	struct perf_tsc_conversion conversion;
	bool on;
	u64 on_at;
	u64 seen_on;
};

/*
 * Call it once the events are open, with any one's mapped @page. If @trace is NULL,
 * or perf cannot read the clock of the samples, the recording gets no marks.
 */
void auxtrace_marks__init(struct auxtrace_marks *marks, struct evsel *trace,
			  const struct record_opts *opts, const struct perf_event_mmap_page *page,
			  const struct perf_tool *tool, perf_event__handler_t process);

/* Call it just before the trace may be disabled. It is safe in a signal handler. */
void auxtrace_marks__may_stop(struct auxtrace_marks *marks);

/*
 * Call it after the trace may have been enabled or disabled. It also does for
 * auxtrace_marks__may_stop(). Returns 0 or the error of @process.
 */
int auxtrace_marks__update(struct auxtrace_marks *marks);

/* Write the last mark. Call it before the tracking event is disabled. */
int auxtrace_marks__close(struct auxtrace_marks *marks);

/* @event must be as large as its type demands. */
static inline bool auxtrace_marks__is_mark(const union perf_event *event)
{
	return (event->header.type == PERF_RECORD_THROTTLE ||
		event->header.type == PERF_RECORD_UNTHROTTLE) && !event->throttle.stream_id;
}

#endif /* __PERF_AUXTRACE_MARKS_H */
