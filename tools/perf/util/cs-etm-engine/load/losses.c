// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/cs-etm-engine/recording/recording.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/session.h"
#include "losses.h"

#define THE_END	(CS_TIME_MAX - 1)

/**
 * struct ring - a ring buffer.
 * @last: the time of its latest record.
 * @reported: how many records its LOST records have owned up to.
 */
struct ring {
	u64 last;
	u64 reported;
};

void cs_losses__init(struct cs_losses *losses, struct cs_recording *rec,
		     struct cs_timeset *anywhere)
{
	struct evlist *evlist = rec->session->evlist;
	struct evsel *evsel;

	*losses = (struct cs_losses){ .rec = rec, .anywhere = anywhere };
	cs_hashmap__init(&losses->rings);

	/* In a file with no ID_INDEX, they would all seem to be of CPU 0. */
	evlist__for_each_entry(evlist, evsel) {
		for (u32 i = 0; i < evsel->core.ids; i++) {
			struct perf_sample_id *id = evlist__id2sid(evlist, evsel->core.id[i]);

			if (id) {
				id->cpu.cpu = -1;
				id->tid = -1;
			}
		}
	}
}

void cs_losses__id_index(struct cs_losses *losses, const struct perf_record_id_index *event)
{
	u64 room = (event->header.size - sizeof(*event)) / sizeof(*event->entries);

	for (u64 i = 0; i < min_t(u64, event->nr, room); i++) {
		const struct id_index_entry *entry = &event->entries[i];
		struct perf_sample_id *id = evlist__id2sid(losses->rec->session->evlist, entry->id);

		if (id) {
			id->cpu.cpu = entry->cpu;
			id->tid = entry->tid;
		}
	}
}

void cs_losses__exit(struct cs_losses *losses)
{
	cs_hashmap__exit(&losses->rings);
}

/* A @cpu of -1 stands for the ring of the thread @tid. */
static struct ring *find_ring(struct cs_losses *losses, int cpu, pid_t tid)
{
	return cs_hashmap__findnew(&losses->rings, cpu >= 0 ? -2L - cpu : max(tid, -1),
				   sizeof(struct ring));
}

static int add_loss(struct cs_losses *losses, int nr, u64 from, u64 to)
{
	struct cs_cpu *cpu = cs_recording__cpu(losses->rec, nr);

	return cs_timeset__add(cpu ? &cpu->coverage.sets[CS_TIMES_LOST_RECORDS] : losses->anywhere,
			       from, to);
}

/*
 * __perf_output_begin() writes LOST only in front of the next record, so a ring that
 * is still full at the end has none. But perf record then asks each event for its total.
 */
static int read_total(struct cs_losses *losses, const struct perf_record_lost_samples *event,
		      const struct perf_sample *sample)
{
	const struct perf_sample_id *id = evlist__id2sid(losses->rec->session->evlist, sample->id);
	struct ring *ring;

	if (!id || (event->header.misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF))
		return 0;

	ring = find_ring(losses, id->cpu.cpu, id->tid);
	if (!ring)
		return -ENOMEM;
	if (event->lost > ring->reported)
		return add_loss(losses, id->cpu.cpu, ring->last, THE_END);

	ring->reported -= event->lost;
	return 0;
}

int cs_losses__record(struct cs_losses *losses, const union perf_event *event,
		      const struct perf_sample *sample, u64 time)
{
	int cpu = losses->rec->per_thread ? -1 : (int)sample->cpu;
	struct ring *ring;

	if (!time)
		return event->header.type == PERF_RECORD_LOST_SAMPLES ?
		       read_total(losses, &event->lost_samples, sample) : 0;

	ring = find_ring(losses, cpu, sample->tid);
	if (!ring)
		return -ENOMEM;

	/* They were dropped at some time since the record before. */
	if (event->header.type == PERF_RECORD_LOST) {
		ring->reported += event->lost.lost;
		if (add_loss(losses, cpu, ring->last, time))
			return -ENOMEM;
	}
	ring->last = time;
	losses->latest = max(losses->latest, time);
	return 0;
}

/* perf record empties every ring in a round, so this one has all that the last had seen. */
void cs_losses__end_round(struct cs_losses *losses)
{
	losses->complete = losses->round_end;
	losses->round_end = losses->latest;
}

/* The rings are saved one after the other, so one CPU's trace can outlast another's records. */
int cs_losses__cut(struct cs_losses *losses)
{
	struct cs_recording *rec = losses->rec;

	for (size_t i = 0; !rec->per_thread && i < rec->nr_numbered; i++) {
		int cpu = rec->cpus.at[i]->nr;
		const struct ring *ring = find_ring(losses, cpu, -1);

		if (!ring || add_loss(losses, cpu, max(ring->last, losses->complete) + 1, THE_END))
			return -ENOMEM;
	}
	return 0;
}
