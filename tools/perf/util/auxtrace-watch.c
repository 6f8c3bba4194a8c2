// SPDX-License-Identifier: GPL-2.0
#include "auxtrace-watch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <perf/threadmap.h>

#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "hashmap.h"
#include "strbuf.h"
#include "thread_map.h"

/* The records of interest fit in this, with all the fields of a sample_id. */
#define KEPT_SIZE	128

/**
 * struct auxtrace_watch - the state between calls.
 * @trace: the trace event.
 * @follow_forks: fill in @processes.
 * @processes: for each PID, its forks less its exits. CPUs deliver them in any order.
 * @hw_ids: the AUX_OUTPUT_HW_ID records, end to end.
 * @nr_throttles: how often the kernel throttled @trace.
 * @seen: how much of @event has gone by.
 * @event: the start of the record that is going by.
 */
struct auxtrace_watch {
	struct evsel *trace;
	bool follow_forks;
	struct hashmap processes;
	struct strbuf hw_ids;
	unsigned long nr_throttles;
	size_t seen;
	union perf_event event;
};

static size_t hash_pid(long pid, void *context __maybe_unused)
{
	return pid;
}

static bool same_pid(long a, long b, void *context __maybe_unused)
{
	return a == b;
}

struct auxtrace_watch *auxtrace_watch__new(struct evsel *trace, bool follow_forks)
{
	struct auxtrace_watch *watch = zalloc(sizeof(*watch));

	if (!watch)
		return NULL;

	watch->trace = trace;
	watch->follow_forks = follow_forks;
	hashmap__init(&watch->processes, hash_pid, same_pid, /*ctx=*/NULL);
	strbuf_init(&watch->hw_ids, /*hint=*/0);
	return watch;
}

void auxtrace_watch__delete(struct auxtrace_watch *watch)
{
	if (!watch)
		return;

	hashmap__clear(&watch->processes);
	strbuf_release(&watch->hw_ids);
	free(watch);
}

static int note_task(struct auxtrace_watch *watch, const struct perf_record_fork *event)
{
	long count = 0;

	if (!watch->follow_forks || event->pid != event->tid)
		return 0;

	hashmap__find(&watch->processes, event->pid, &count);
	count += event->header.type == PERF_RECORD_FORK ? 1 : -1;
	if (count)
		return hashmap__set(&watch->processes, event->pid, count, NULL, NULL);

	hashmap__delete(&watch->processes, event->pid, NULL, NULL);
	return 0;
}

static int note_record(struct auxtrace_watch *watch, const union perf_event *event)
{
	struct evsel *trace = watch->trace;

	switch (event->header.type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return note_task(watch, &event->fork);
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
		return strbuf_add(&watch->hw_ids, event, event->header.size);
	case PERF_RECORD_THROTTLE:
		/* perf_event_throttle_group() stops all members, and names the leader. */
		watch->nr_throttles +=
			evlist__id2evsel_strict(trace->evlist, event->throttle.id) == trace;
		return 0;
	default:
		return 0;
	}
}

int auxtrace_watch__feed(struct auxtrace_watch *watch, const void *bytes, size_t size)
{
	int err = 0;

	while (watch && size && !err) {
		/* Records are aligned, so the end of a ring buffer never splits a header. */
		const struct perf_event_header *header = watch->seen ? &watch->event.header : bytes;
		size_t total = max_t(size_t, header->size, sizeof(*header));
		size_t part = min(size, total - watch->seen);
		bool kept = total <= KEPT_SIZE && header->type != PERF_RECORD_SAMPLE;

		if (kept)
			memcpy((void *)&watch->event + watch->seen, bytes, part);
		else
			watch->event.header = *header;

		bytes += part;
		size -= part;
		watch->seen = (watch->seen + part) % total;
		if (kept && !watch->seen)
			err = note_record(watch, &watch->event);
	}
	return err;
}

int auxtrace_watch__synthesize(struct auxtrace_watch *watch, const struct perf_tool *tool,
			       perf_event__handler_t process, struct machine *machine)
{
	struct hashmap_entry *entry;
	size_t at = 0, bucket;

	if (!watch)
		return 0;

	while (at < watch->hw_ids.len) {
		union perf_event *event = (void *)(watch->hw_ids.buf + at);
		int err = process(tool, event, /*sample=*/NULL, machine);

		if (err)
			return err;
		at += event->header.size;
	}

	hashmap__for_each_entry(&watch->processes, entry, bucket) {
		struct perf_thread_map *threads;

		if (entry->value < 0)
			continue;

		threads = thread_map__new_by_tid(entry->key);
		if (!threads)
			return -ENOMEM;

		/* This fails for a process that has just exited, which needs no mappings. */
		perf_event__synthesize_thread_map(tool, threads, process, machine,
						  /*needs_mmap=*/true, /*mmap_data=*/false);
		perf_thread_map__put(threads);
	}
	return 0;
}

void auxtrace_watch__warn(const struct auxtrace_watch *watch)
{
	if (!watch || !watch->nr_throttles)
		return;

	ui__warning("The kernel throttled sampling %lu times, and stopped %s with it.\n"
		    "  The trace from then on may be lost, and that which was not saved yet.\n"
		    "  Record with longer periods, or raise kernel.perf_event_max_sample_rate.\n",
		    watch->nr_throttles, evsel__name(watch->trace));
}
