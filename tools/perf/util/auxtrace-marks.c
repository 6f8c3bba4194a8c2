// SPDX-License-Identifier: GPL-2.0
#include "auxtrace-marks.h"

#include <unistd.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <perf/cpumap.h>
#include <perf/evsel.h>

#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "record.h"

static u64 now(struct auxtrace_marks *marks)
{
	struct timespec time;

	if (!marks->opts->use_clockid)
		return tsc_to_perf_time(rdtsc(), &marks->conversion);

	clock_gettime(marks->opts->clockid, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

void auxtrace_marks__init(struct auxtrace_marks *marks, struct evsel *trace,
			  const struct record_opts *opts, const struct perf_event_mmap_page *page,
			  const struct perf_tool *tool, perf_event__handler_t process)
{
	*marks = (struct auxtrace_marks){ .tool = tool, .process = process, .opts = opts };

	if (!trace)
		return;

	/* An event that waits for --delay has not been disabled by anyone, but is off. */
	trace->disabled = opts->target.initial_delay;
	if (opts->use_clockid ||
	    (page && rdtsc() && !perf_read_tsc_conversion(page, &marks->conversion)))
		marks->trace = trace;
}

static int write_mark(struct auxtrace_marks *marks, bool on, u64 time)
{
	struct evsel *trace = marks->trace;
	union perf_event event = {};

	event.header.type = on ? PERF_RECORD_UNTHROTTLE : PERF_RECORD_THROTTLE;
	event.header.size = sizeof(event.throttle) + evlist__id_hdr_size(trace->evlist);
	event.throttle.time = time;
	event.throttle.id = trace->core.ids ? trace->core.id[0] : 0;

	marks->on = on;
	marks->on_at = time;
	return marks->process(marks->tool, &event, /*sample=*/NULL, /*machine=*/NULL);
}

static u64 time_enabled(struct evsel *evsel, int cpu_idx)
{
	struct perf_counts_values counts = {};

	perf_evsel__read(&evsel->core, cpu_idx, /*thread=*/0, &counts);
	return counts.ena;
}

/*
 * When a CPU goes offline, perf_event_exit_cpu() ends its CPU-wide events for
 * good, with no record. Threads run there unseen once it is back. The only sign
 * is that the time of the tracking event, which is never disabled, stands still.
 *
 * Returns whether a CPU did so, and moves @until back to before the first did.
 */
static bool find_lost_cpus(struct auxtrace_marks *marks, u64 *until)
{
	struct evsel *tracking = evlist__get_tracking_event(marks->trace->evlist);
	u64 start = now(marks), longest = 0, shortest = ~0ULL;
	struct perf_cpu cpu;
	unsigned int idx;

	if (!target__has_cpu(&marks->opts->target) || !marks->opts->running_time)
		return false;

	perf_cpu_map__for_each_cpu(cpu, idx, tracking->core.cpus) {
		u64 enabled = time_enabled(tracking, idx);

		longest = max(longest, enabled);
		if (time_enabled(tracking, idx) != enabled)
			continue;

		/* A slow counter may not have ticked yet. */
		usleep(1);
		if (time_enabled(tracking, idx) != enabled)
			continue;

		shortest = min(shortest, enabled);
		pr_warning("CPU %d went offline. Its unsaved trace is lost, and nothing was recorded there afterwards.\n",
			   cpu.cpu);
	}
	if (shortest == ~0ULL)
		return false;

	*until = min(*until, start - (longest - shortest));
	return true;
}

static int write_off_mark(struct auxtrace_marks *marks)
{
	u64 time = READ_ONCE(marks->seen_on);
	bool lost_cpus = find_lost_cpus(marks, &time);
	int err = write_mark(marks, /*on=*/false, max(time, marks->on_at));

	/* The trace will never be on everywhere again. */
	if (lost_cpus)
		marks->trace = NULL;
	return err;
}

void auxtrace_marks__may_stop(struct auxtrace_marks *marks)
{
	u64 time;

	if (!marks->trace)
		return;

	/* The clock comes first, as a signal handler may disable the event at any point. */
	time = now(marks);
	barrier();
	if (!READ_ONCE(marks->trace->disabled))
		WRITE_ONCE(marks->seen_on, time);
}

int auxtrace_marks__update(struct auxtrace_marks *marks)
{
	auxtrace_marks__may_stop(marks);
	if (!marks->trace || marks->on == !READ_ONCE(marks->trace->disabled))
		return 0;

	return marks->on ? write_off_mark(marks) :
			   write_mark(marks, /*on=*/true, READ_ONCE(marks->seen_on));
}

int auxtrace_marks__close(struct auxtrace_marks *marks)
{
	int err = auxtrace_marks__update(marks);

	if (!err && marks->trace && marks->on)
		err = write_off_mark(marks);
	marks->trace = NULL;
	return err;
}
