// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/cs-etm-engine/recording/recording.h"
#include "util/etm-decoder/scan.h"
#include "util/etm-decoder/sync.h"
#include "sideband.h"
#include "switches.h"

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
			 const struct cs_cpu *cpu, const struct cs_chunk *chunk,
			 struct etm_scan *scan)
{
	u64 time = cs_chunk__earliest(chunk) + (chunk->wild || !chunk->ticks);
	size_t undated = sideband->switches.nr;
	struct etm_sign sign;

	while (etm_scan__next(scan, &sign)) {
		if (sign.type == ETM_SIGN_TIMESTAMP && cs_clock__is_perfs(&rec->clock)) {
			time = clamp(cs_clock__convert(&rec->clock, sign.ticks).from, time,
				     max(time, chunk->ceiling));
			for (; undated < sideband->switches.nr; undated++)
				sideband->switches.at[undated].time = time;
		} else if (sign.type == ETM_SIGN_CONTEXT) {
			pid_t tid = cs_recording__tid(rec, &sign.context, chunk->tid);

			if (add_sighting(sideband, cpu, tid, time))
				return -ENOMEM;
		}
	}
	return 0;
}

/* A unit that follows a task restarts for each slice, so a chunk's head names its thread. */
static int read_sightings(struct cs_recording *rec, struct cs_sideband *sideband,
			  const struct cs_cpu *cpu, struct cs_reader *reader)
{
	etm_array__for_each(&cpu->stream.chunks, chunk) {
		size_t size = rec->cpu_wide ? chunk->size :
					      min_t(size_t, chunk->size, ETM_HEAD_LOOKAHEAD);
		struct etm_scan scan;
		const u8 *bytes;
		int err = cs_stream__read(&cpu->stream, chunk, size, rec, reader, &bytes);

		if (err)
			return err;
		etm_scan__init(&scan, &cpu->unit, bytes, size);
		if (sight_threads(rec, sideband, cpu, chunk, &scan))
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
		nr_streams += rec->cpus.at[i]->stream.chunks.nr > 0;

	for (size_t i = 0; !err && nr_streams > 1 && i < rec->nr_numbered; i++)
		err = read_sightings(rec, sideband, rec->cpus.at[i], &reader);
	cs_reader__exit(&reader);
	return err;
}

int cs_switches__replay(struct cs_recording *rec, struct cs_sideband *sideband)
{
	int err = rec->has_switches ? 0 : derive_switches(rec, sideband);

	etm_array__sort(&sideband->switches, compare_switches);
	etm_array__for_each(&sideband->switches, event)
		err = err ?: apply_switch(rec, event);
	return err;
}
