// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "sideband.h"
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
		free(thread);
	}
	hashmap__clear(&threads->by_tid);
}

struct cs_thread *cs_threads__find(const struct cs_threads *threads, pid_t tid)
{
	struct cs_thread *thread;

	return hashmap__find(&threads->by_tid, tid, &thread) ? thread : NULL;
}

struct cs_thread *cs_threads__findnew(struct cs_threads *threads, pid_t tid)
{
	struct cs_thread *thread = cs_threads__find(threads, tid);

	if (!thread) {
		thread = zalloc(sizeof(*thread));
		if (thread && hashmap__add(&threads->by_tid, tid, thread))
			zfree(&thread);
	}
	return thread;
}

pid_t cs_threads__pid(const struct cs_threads *threads, pid_t tid, u64 time)
{
	const struct cs_thread *thread = cs_threads__find(threads, tid);

	if (!thread || !thread->lives.nr)
		return tid ? -1 : 0;

	/* Before the first record of it, it can only be the first. */
	return thread->lives.at[etm_bisect(i, 1, thread->lives.nr,
					   thread->lives.at[i].since <= time) - 1].pid;
}

const struct cs_process *cs_threads__process(const struct cs_threads *threads, pid_t tid,
					     u64 time)
{
	const struct cs_thread *leader = cs_threads__find(threads,
							  cs_threads__pid(threads, tid, time));

	return leader ? &leader->process : NULL;
}

static int replay(struct cs_threads *threads, struct cs_task_event *task)
{
	struct cs_thread *thread = cs_threads__findnew(threads, task->tid);
	struct cs_thread *leader = cs_threads__findnew(threads, task->pid), *parent;
	struct cs_change change = { .time = task->time, .tid = task->tid };
	struct cs_mapping *mapping = task->mapping;

	if (!thread || !leader)
		return -ENOMEM;
	if ((!thread->lives.nr || etm_array__last(&thread->lives)->pid != task->pid) &&
	    etm_array__add(&thread->lives, (struct cs_life){ task->time, task->pid }))
		return -ENOMEM;

	switch (task->type) {
	case CS_TASK_FORK:
		if (task->pid == task->parent)
			return 0;
		parent = cs_threads__find(threads, task->parent);
		return cs_process__renew(&leader->process, parent ? &parent->process : NULL,
					 change);
	case CS_TASK_EXEC:
		return cs_process__renew(&leader->process, NULL, change);
	case CS_TASK_MMAP:
		task->mapping = NULL;
		return cs_process__map(&leader->process, mapping, change);
	case CS_TASK_SEEN:
	default:
		return 0;
	}
}

static int compare_tasks(const void *left, const void *right)
{
	const struct cs_task_event *a = left, *b = right;

	return etm_compare(a->time, b->time) ?: etm_compare(a->order, b->order);
}

int cs_threads__build(struct cs_threads *threads, struct cs_sideband *sideband)
{
	etm_array__sort(&sideband->tasks, compare_tasks);
	etm_array__for_each(&sideband->tasks, task) {
		if (replay(threads, task))
			return -ENOMEM;
	}
	return 0;
}
