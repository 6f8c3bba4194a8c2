// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/etm-decoder/sync.h"
#include "recording.h"
#include "sideband.h"
#include "slices.h"

static int add_slice(struct cs_thread *thread, struct cs_cpu *cpu, u64 in)
{
	struct cs_slice *last = etm_array__last(&thread->slices);
	struct cs_slice slice = { .in = in, .out = CS_TIME_MAX, .cpu = cpu };

	if (last) {
		last->out = min(last->out, in);
		slice.stay = last->stay + (last->cpu != cpu);
	}
	return etm_array__add(&thread->slices, slice);
}

static int apply_switch(struct cs_recording *rec, const struct cs_switch *event)
{
	struct cs_thread *thread = cs_threads__findnew(&rec->threads, event->tid);
	struct cs_slice *last;
	struct cs_cpu *cpu;

	if (!thread)
		return -ENOMEM;

	cpu = thread->own_cpu ?: cs_recording__cpu(rec, event->cpu);
	last = etm_array__last(&thread->slices);
	if (!event->out) {
		/* The trace shows where a thread was, but not when it left and came back. */
		if (!rec->has_switches && last && last->cpu == cpu)
			return 0;
		return add_slice(thread, cpu, event->time);
	}

	/* It was running when recording began, or its record was lost. */
	if ((!last || last->out != CS_TIME_MAX || last->cpu != cpu) &&
	    add_slice(thread, cpu, !last ? 0 : last->out != CS_TIME_MAX ? last->out : last->in))
		return -ENOMEM;
	etm_array__last(&thread->slices)->out = event->time;
	return 0;
}

static int compare_switches(const void *left, const void *right)
{
	const struct cs_switch *a = left, *b = right;

	return etm_compare(a->time, b->time) ?: etm_compare(b->out, a->out);
}

static int add_sighting(struct cs_sideband *sideband, const struct cs_cpu *cpu, pid_t tid, u64 time)
{
	const struct cs_switch *last = etm_array__last(&sideband->switches);

	if (tid <= 0 || (last && last->tid == tid && last->time == time && last->cpu == cpu->nr))
		return 0;
	return etm_array__add(&sideband->switches,
			      (struct cs_switch){ .time = time, .tid = tid, .cpu = cpu->nr });
}

/* Note each thread that a context packet names, at the timestamp that follows. */
static int sight_threads(struct cs_recording *rec, struct cs_sideband *sideband,
			 const struct cs_cpu *cpu, const struct cs_period *period,
			 struct etm_parser *parser)
{
	u64 time = cs_period__earliest(period, rec) + !period->time;
	size_t undated = sideband->switches.nr;
	enum etm_packet_type type;
	struct etm_packet packet;

	while ((type = etm_parser__next(parser, &packet)) > ETM_PACKET_BAD) {
		if (type == ETM_PACKET_TIMESTAMP && rec->clock == CS_CLOCK_PERF) {
			time = clamp(cs_recording__convert(rec, parser->timestamp), time,
				     max(time, period->ceiling));
			for (; undated < sideband->switches.nr; undated++)
				sideband->switches.at[undated].time = time;
		} else if (type == ETM_PACKET_CONTEXT ||
			   (type == ETM_PACKET_ADDRESS && packet.new_context)) {
			pid_t tid = cs_recording__tid(rec, &parser->context, period->tid);

			if (add_sighting(sideband, cpu, tid, time))
				return -ENOMEM;
		}
	}
	return 0;
}

/* A unit that follows a task restarts for each slice, so a period's head names its thread. */
static int read_sightings(struct cs_recording *rec, struct cs_sideband *sideband,
			  const struct cs_cpu *cpu, struct cs_reader *reader)
{
	etm_array__for_each(&cpu->stream.periods, period) {
		size_t size = rec->cpu_wide ? period->size :
					      min_t(size_t, period->size, ETM_HEAD_LOOKAHEAD);
		struct etm_parser parser;
		const u8 *bytes;
		int err = cs_stream__read(&cpu->stream, period, size, rec, reader, &bytes);

		if (err)
			return err;
		etm_parser__init(&parser, &cpu->unit, bytes, size);
		if (sight_threads(rec, sideband, cpu, period, &parser))
			return -ENOMEM;
	}
	return 0;
}

static int derive_switches(struct cs_recording *rec, struct cs_sideband *sideband)
{
	struct cs_reader reader = {};
	size_t nr_streams = 0;
	int err = 0;

	for (size_t i = 0; i < rec->nr_numbered; i++)
		nr_streams += rec->cpus.at[i]->stream.periods.nr > 0;

	for (size_t i = 0; !err && nr_streams > 1 && i < rec->nr_numbered; i++)
		err = read_sightings(rec, sideband, rec->cpus.at[i], &reader);
	cs_reader__exit(&reader);
	return err;
}

int cs_slices__build(struct cs_recording *rec, struct cs_sideband *sideband)
{
	int err = rec->has_switches ? 0 : derive_switches(rec, sideband);

	etm_array__sort(&sideband->switches, compare_switches);
	etm_array__for_each(&sideband->switches, event)
		err = err ?: apply_switch(rec, event);
	return err;
}

ssize_t cs_slices__at(const struct cs_thread *thread, u64 time)
{
	if (!thread)
		return -1;
	return (ssize_t)etm_bisect(i, 0, thread->slices.nr, thread->slices.at[i].in <= time) - 1;
}

bool cs_slices__around(const struct cs_thread *thread, const struct cs_cpu *cpu,
		       struct cs_span when, size_t *first, size_t *last)
{
	const struct cs_slice *slices = thread->slices.at;
	ssize_t nr = thread->slices.nr, at = cs_slices__at(thread, when.from);
	ssize_t low = at, high = cs_slices__at(thread, when.to);

	if (low < 0 || slices[low].out < when.from)
		low++;
	while (low <= high && slices[low].cpu != cpu)
		low++;
	while (high > low && slices[high].cpu != cpu)
		high--;

	/* In the kernel, a thread's trace starts a little before its slice and ends after it. */
	if (low > high) {
		low = high + 1 < nr && slices[high + 1].cpu == cpu ? high + 1 : at;
		if (low < 0 || slices[low].cpu != cpu)
			return false;
		high = low;
	}
	*first = low;
	*last = high;
	return true;
}
