// SPDX-License-Identifier: GPL-2.0
#include "util/cs-etm-engine/recording/threads.h"
#include "util/session.h"
#include "sideband.h"
#include "tasks.h"

static int replay(struct cs_threads *threads, struct cs_task_event *task)
{
	struct cs_thread *thread = cs_threads__findnew(threads, task->tid);
	struct cs_thread *leader = cs_threads__findnew(threads, task->pid), *parent;
	struct cs_change change = { .time = task->time, .tid = task->tid };
	struct cs_mapping *mapping = task->mapping;

	if (!thread || !leader)
		return -ENOMEM;
	leader->has_threads |= thread != leader;
	if ((!thread->lives.nr || task->type == CS_TASK_FORK ||
	     etm_array__last(&thread->lives)->pid != task->pid) &&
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
		threads->any_renamed |= leader->has_threads;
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

int cs_tasks__replay(struct cs_threads *threads, struct cs_sideband *sideband)
{
	struct hashmap_entry *entry;
	size_t bucket;

	etm_array__sort(&sideband->tasks, compare_tasks);
	etm_array__for_each(&sideband->tasks, task) {
		if (session_done())
			return -EINTR;
		if (replay(threads, task))
			return -ENOMEM;
	}
	hashmap__for_each_entry(&threads->by_tid, entry, bucket) {
		struct cs_thread *thread = entry->pvalue;

		if (session_done())
			return -EINTR;
		if (cs_process__seal(&thread->process))
			return -ENOMEM;
	}
	return 0;
}
