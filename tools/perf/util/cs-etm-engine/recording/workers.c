// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/overflow.h>
#include <linux/zalloc.h>

#include "util/config.h"
#include "util/cs-etm-engine/reason.h"
#include "util/debug.h"
#include "util/mutex.h"
#include "workers.h"

/**
 * struct cs_workers - see workers.h.
 * @lock: for @queue, the state of each job, and the counts.
 * @added: a job has been queued, or the threads are to stop.
 * @done: a worker has done one.
 * @queue: the oldest first.
 * @limit: the most threads, with the main one.
 * @started: how many workers there are.
 * @numbered: how many of them have taken their number.
 * @idle: how many wait for @added.
 * @stopping: they are to end.
 * @threads: the workers.
 */
struct cs_workers {
	struct mutex lock;
	struct cond added, done;
	struct list_head queue;
	unsigned int limit, started, numbered, idle;
	bool stopping;
	pthread_t threads[];
};

static __thread struct cs_job *running;

bool cs_job__is_running(void)
{
	return running;
}

bool cs_job__give_up(void)
{
	if (running)
		running->gave_up = true;
	return running;
}

/* 0 if the setting is not a positive number. */
static unsigned int thread_limit(void)
{
	const char *setting = perf_config_get("cs-etm.threads");
	cpu_set_t cpus;
	char *end;
	long nr;

	/* It fails if there are more CPUs than a set holds. */
	if (!setting)
		return sched_getaffinity(0, sizeof(cpus), &cpus) ? CPU_SETSIZE : CPU_COUNT(&cpus);

	nr = strtol(setting, &end, 10);
	if (nr > 0 && !*end)
		return min_t(long, nr, CPU_SETSIZE);

	ui__error(CS_PREFIX "cs-etm.threads must be a number from 1 up, not '%s'.\n", setting);
	return 0;
}

int cs_workers__new(struct cs_workers **result)
{
	unsigned int limit = thread_limit();
	struct cs_workers *workers;

	if (!limit)
		return -EINVAL;

	*result = workers = zalloc(struct_size(workers, threads, limit));
	if (!workers)
		return -ENOMEM;

	workers->limit = limit;
	mutex_init(&workers->lock);
	cond_init(&workers->added);
	cond_init(&workers->done);
	INIT_LIST_HEAD(&workers->queue);
	return 0;
}

void cs_workers__delete(struct cs_workers *workers)
{
	if (!workers)
		return;

	mutex_lock(&workers->lock);
	workers->stopping = true;
	mutex_unlock(&workers->lock);
	cond_broadcast(&workers->added);
	for (unsigned int i = 0; i < workers->started; i++)
		pthread_join(workers->threads[i], NULL);

	cond_destroy(&workers->added);
	cond_destroy(&workers->done);
	mutex_destroy(&workers->lock);
	free(workers);
}

unsigned int cs_workers__nr(const struct cs_workers *workers)
{
	return workers->limit;
}

static struct cs_job *oldest(struct cs_workers *workers)
{
	return list_first_entry_or_null(&workers->queue, struct cs_job, node);
}

static void run(struct cs_workers *workers, struct cs_job *job, unsigned int thread)
	EXCLUSIVE_LOCKS_REQUIRED(workers->lock)
{
	list_del(&job->node);
	job->state = CS_JOB_RUNNING;
	mutex_unlock(&workers->lock);
	running = job;
	job->run(job, thread);
	running = NULL;
	mutex_lock(&workers->lock);
	job->state = CS_JOB_DONE;
}

static void *work(void *data)
{
	struct cs_workers *workers = data;
	unsigned int thread;

	mutex_lock(&workers->lock);
	thread = ++workers->numbered;
	while (!workers->stopping) {
		if (oldest(workers)) {
			run(workers, oldest(workers), thread);
			cond_signal(&workers->done);
		} else {
			workers->idle++;
			cond_wait(&workers->added, &workers->lock);
			workers->idle--;
		}
	}
	mutex_unlock(&workers->lock);
	return NULL;
}

/* If no thread can be had, the others do its share. */
static void start_worker(struct cs_workers *workers)
{
	sigset_t all, before;

	/* perf's handlers expect to interrupt the main thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	workers->started += !pthread_create(&workers->threads[workers->started], NULL, work, workers);
	pthread_sigmask(SIG_SETMASK, &before, NULL);

	/* perf enters a container to open its files, which setns() refuses to a shared root. */
	if (unshare(CLONE_FS))
		pr_debug(CS_PREFIX "Cannot have a root folder apart from the worker threads.\n");
}

void cs_workers__add(struct cs_workers *workers, struct cs_job *job)
{
	bool backlog, idle;

	mutex_lock(&workers->lock);
	backlog = oldest(workers);
	idle = workers->idle;
	job->state = CS_JOB_QUEUED;
	list_add_tail(&job->node, &workers->queue);
	mutex_unlock(&workers->lock);

	if (idle)
		cond_signal(&workers->added);
	else if (backlog && workers->started + 1 < workers->limit)
		start_worker(workers);
}

void cs_workers__finish(struct cs_workers *workers, struct cs_job *job)
{
	mutex_lock(&workers->lock);
	while (job->state != CS_JOB_DONE) {
		struct cs_job *next = job->state == CS_JOB_QUEUED ? job : oldest(workers);

		if (next)
			run(workers, next, 0);
		else
			cond_wait(&workers->done, &workers->lock);
	}
	mutex_unlock(&workers->lock);
}

void cs_workers__cancel(struct cs_workers *workers, struct cs_job *job)
{
	mutex_lock(&workers->lock);
	if (job->state == CS_JOB_QUEUED) {
		list_del(&job->node);
		job->state = CS_JOB_DONE;
	}
	while (job->state != CS_JOB_DONE)
		cond_wait(&workers->done, &workers->lock);
	mutex_unlock(&workers->lock);
}
