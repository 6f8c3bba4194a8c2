// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "threads.h"

static size_t hash_key(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool equal_keys(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

void cs_hashmap__init(struct hashmap *map)
{
	hashmap__init(map, hash_key, equal_keys, NULL);
}

void *cs_hashmap__findnew(struct hashmap *map, long key, size_t size)
{
	void *value;

	if (hashmap__find(map, key, &value))
		return value;

	value = zalloc(size);
	if (value && hashmap__add(map, key, value))
		zfree(&value);
	return value;
}

void cs_hashmap__exit(struct hashmap *map)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(map, entry, bucket)
		free(entry->pvalue);
	hashmap__clear(map);
}

void cs_threads__init(struct cs_threads *threads)
{
	cs_hashmap__init(&threads->by_tid);
}

void cs_threads__exit(struct cs_threads *threads)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(&threads->by_tid, entry, bucket) {
		struct cs_thread *thread = entry->pvalue;

		etm_array__free(&thread->lives);
		etm_array__free(&thread->slices);
		cs_process__exit(&thread->process);
	}
	cs_hashmap__exit(&threads->by_tid);
}

struct cs_thread *cs_threads__find(const struct cs_threads *threads, pid_t tid)
{
	struct cs_thread *thread = threads->handy[(u32)tid % CS_NR_HANDY_THREADS];

	if (!thread || thread->tid == tid)
		return thread;
	return hashmap__find(&threads->by_tid, tid, &thread) ? thread : NULL;
}

struct cs_thread *cs_threads__findnew(struct cs_threads *threads, pid_t tid)
{
	struct cs_thread *thread = cs_hashmap__findnew(&threads->by_tid, tid, sizeof(*thread));

	if (thread) {
		thread->tid = tid;
		threads->handy[(u32)tid % CS_NR_HANDY_THREADS] = thread;
	}
	return thread;
}

static const struct cs_life *life_at(const struct cs_threads *threads, pid_t tid, u64 time)
{
	const struct cs_thread *thread = cs_threads__find(threads, tid);

	if (!thread || !thread->lives.nr)
		return NULL;

	/* Before the first record of it, it can only be the first. */
	return &thread->lives.at[etm_bisect(i, 1, thread->lives.nr,
					    thread->lives.at[i].since <= time) - 1];
}

pid_t cs_threads__pid(const struct cs_threads *threads, pid_t tid, u64 time)
{
	const struct cs_life *life = life_at(threads, tid, time);

	return life ? life->pid : tid ? -1 : 0;
}

/* de_thread() has ended all the others, so one that outlives an exec is the one that made it. */
pid_t cs_threads__renamed(const struct cs_threads *threads, pid_t tid, u64 time)
{
	const struct cs_life *life = threads->any_renamed ? life_at(threads, tid, time) : NULL;
	const struct cs_thread *leader = life ? cs_threads__find(threads, life->pid) : NULL;

	return leader && cs_process__renewed(&leader->process, time) > life->since ? life->pid : tid;
}

const struct cs_process *cs_threads__process(const struct cs_threads *threads, pid_t tid,
					     u64 time)
{
	const struct cs_thread *leader = cs_threads__find(threads,
							  cs_threads__pid(threads, tid, time));

	return leader ? &leader->process : NULL;
}
