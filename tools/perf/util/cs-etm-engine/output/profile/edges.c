// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/cs-etm-engine/recording/workers.h"
#include "edges.h"
#include "tallies.h"

static size_t hash_edge(long key, void *ctx __maybe_unused)
{
	const struct cs_edge *edge = (const void *)key;

	return (size_t)edge->binary + (edge->start * 8191 + edge->last) * 8191 + edge->to;
}

static bool equal_edges(long left, long right, void *ctx __maybe_unused)
{
	return !memcmp((const void *)left, (const void *)right, offsetof(struct cs_edge, count));
}

int cs_edges__init(struct cs_edges *edges, struct cs_binaries *binaries)
{
	size_t nr_threads = cs_workers__nr(binaries->code->rec->workers);

	edges->binaries = binaries;
	edges->tallies = calloc(nr_threads, sizeof(*edges->tallies));
	mutex_init(&edges->lock);
	hashmap__init(&edges->all, hash_edge, equal_edges, NULL);
	cs_hashmap__init(&edges->lasting);
	edges->nr_threads = edges->tallies ? nr_threads : 0;
	return edges->tallies ? 0 : -ENOMEM;
}

void cs_edges__exit(struct cs_edges *edges)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!edges->binaries)
		return;

	for (size_t i = 0; i < edges->nr_threads; i++)
		cs_tallies__exit(&edges->tallies[i]);
	free(edges->tallies);
	hashmap__for_each_entry(&edges->lasting, entry, bucket)
		etm_array__free(&((struct cs_windows *)entry->pvalue)->list);
	etm_array__free(&edges->passing.list);
	cs_hashmap__exit(&edges->lasting);
	cs_hashmap__exit(&edges->all);
	mutex_destroy(&edges->lock);
}

void cs_edges__next_run(struct cs_edges *edges)
{
	edges->passing.list.nr = 0;
}

static void *no_memory(struct cs_edges *edges)
{
	if (!cs_job__give_up())
		edges->err = -ENOMEM;
	return NULL;
}

/* Runs with one key have the same binary at each address. NULL if @run shares none. */
static const void *key_of(const struct cs_recording *rec, const struct cs_run *run)
{
	struct cs_span whole = { run->when.start.from, run->when.end.to };
	const struct cs_change *next = NULL;
	const struct cs_process *process;

	if (run->etm.context.el)
		return cs_recording__is_guest(rec, &run->etm.context) ? NULL : &rec->text;

	process = cs_run__process(run, rec);
	if (!process || cs_process__changes(process, whole, &next))
		return NULL;
	return next ?: (const void *)process;
}

/* The functions from here to edge_of() need the lock. They give NULL in a job, if they must. */
static struct cs_windows *windows_of(struct cs_edges *edges, const struct cs_run *run)
{
	const void *key = key_of(edges->binaries->code->rec, run);
	struct cs_windows *windows;

	if (key && hashmap__find(&edges->lasting, key, &windows))
		return windows;
	if (cs_job__give_up())
		return NULL;
	if (!key)
		return &edges->passing;

	windows = cs_hashmap__findnew(&edges->lasting, (long)key, sizeof(*windows));
	if (!windows)
		return no_memory(edges);
	windows->id = hashmap__size(&edges->lasting);
	return windows;
}

static const struct cs_window *window_at(struct cs_edges *edges, struct cs_windows *windows,
					 const struct cs_run *run, u64 address)
{
	typeof(&windows->list) list = &windows->list;
	size_t at = etm_bisect(i, 0, list->nr, list->at[i].last < address);
	struct cs_window new;

	if (at < list->nr && list->at[at].start <= address)
		return &list->at[at];
	if (cs_job__give_up())
		return NULL;
	if (etm_array__reserve(list, 1))
		return no_memory(edges);

	new = cs_binaries__find(edges->binaries, run, address);
	if (at && new.start <= list->at[at - 1].last) {
		new.offset += list->at[at - 1].last + 1 - new.start;
		new.start = list->at[at - 1].last + 1;
	}
	if (at < list->nr)
		new.last = min(new.last, list->at[at].start - 1);

	memmove(&list->at[at + 1], &list->at[at], (list->nr++ - at) * sizeof(new));
	list->at[at] = new;
	return &list->at[at];
}

static struct cs_edge *edge_of(struct cs_edges *edges, struct cs_windows *windows,
			       const struct cs_run *run, u64 start, u64 last,
			       const struct etm_branch *branch)
{
	const struct cs_window *window = windows ? window_at(edges, windows, run, last) : NULL;
	struct cs_edge key = {}, *edge;

	if (!window)
		return NULL;
	key.binary = window->binary;
	if (window->binary->file) {
		key.last = window->offset + (last - window->start);
		key.start = key.last - min(last - start, key.last);
	}
	if (branch && branch->insn != ETM_INSN_ERET) {
		window = window_at(edges, windows, run, branch->to);
		if (!window)
			return NULL;
		key.target = window->binary;
		key.to = key.target->file ? window->offset + (branch->to - window->start) : 0;
	}

	if (hashmap__find(&edges->all, &key, &edge))
		return edge;
	edge = memdup(&key, sizeof(key));
	if (edge && !hashmap__add(&edges->all, edge, edge))
		return edge;
	free(edge);
	return no_memory(edges);
}

struct cs_binary *cs_edges__binary(struct cs_edges *edges, const struct cs_run *run, u64 address)
{
	const struct cs_window *window;
	struct cs_windows *windows;

	mutex_lock(&edges->lock);
	windows = windows_of(edges, run);
	window = windows ? window_at(edges, windows, run, address) : NULL;
	mutex_unlock(&edges->lock);
	return window ? window->binary : &edges->binaries->unknown;
}

void cs_edges__add(struct cs_edges *edges, const struct cs_run *run, u64 start, u64 last,
		   const struct etm_branch *branch, int count)
{
	struct cs_edge *edge;

	mutex_lock(&edges->lock);
	edge = edge_of(edges, windows_of(edges, run), run, start, last, branch);
	if (edge)
		edge->count += count;
	mutex_unlock(&edges->lock);
}

/* This needs the lock. */
static bool count_new(struct cs_edges *edges, struct cs_tallies *tallies,
		      struct cs_windows *windows, const struct cs_run *run,
		      const struct etm_branch *branch)
{
	struct cs_edge *edge = edge_of(edges, windows, run, branch[-1].to, branch->from, branch);

	if (!edge)
		return false;
	if (cs_tallies__reserve(tallies))
		return no_memory(edges);

	edge->count++;
	if (windows->id)
		cs_tallies__add(tallies, windows->id, branch, &edge->count);
	return true;
}

size_t cs_edges__count(struct cs_edges *edges, unsigned int thread, const struct cs_run *run,
		       const struct etm_branch *branches, size_t first)
{
	struct cs_tallies *tallies = &edges->tallies[thread];
	const struct etm_branch *branch, *end;
	struct cs_windows *windows;
	bool counted;

	if (first >= run->etm.end_branch)
		return run->etm.end_branch;

	mutex_lock(&edges->lock);
	windows = windows_of(edges, run);
	mutex_unlock(&edges->lock);

	end = branches + run->etm.end_branch;
	for (branch = branches + first; windows && branch < end; branch++) {
		/* The kernel changes its code, and keeps its windows. */
		if (windows->id)
			branch = cs_tallies__count(tallies, windows->id, !run->etm.context.el, branch,
						   end);
		if (branch == end)
			break;

		mutex_lock(&edges->lock);
		counted = count_new(edges, tallies, windows, run, branch);
		mutex_unlock(&edges->lock);
		if (!counted)
			break;
	}
	return branch - branches;
}

void cs_edges__gather(struct cs_edges *edges)
{
	for (size_t i = 0; i < edges->nr_threads; i++)
		cs_tallies__flush(&edges->tallies[i]);
}
