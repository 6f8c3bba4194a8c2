// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/overflow.h>
#include <linux/time64.h>
#include <linux/zalloc.h>

#include "util/config.h"
#include "util/cs-etm-engine/reason.h"
#include "util/debug.h"
#include "util/mutex.h"
#include "util/time-utils.h"
#include "workers.h"

/* Waking a thread costs both sides tens of microseconds, so it stays up for about one job. */
#define WATCH_NS	(300 * NSEC_PER_USEC)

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
 * @watching: one more is idle, but awake.
 * @stopping: they are to end.
 * @news: counts what @added and @done tell, for those who are awake.
 * @cpus: where perf may run; empty if there are more CPUs than a set holds.
 * @avoided: the one of them that the workers keep off, or -1.
 * @threads: the workers.
 */
struct cs_workers {
	struct mutex lock;
	struct cond added, done;
	struct list_head queue;
	unsigned int limit, started, numbered, idle;
	bool watching, stopping;
	unsigned int news;
	cpu_set_t cpus;
	int avoided;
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
static unsigned int thread_limit(const cpu_set_t *cpus)
{
	const char *setting = perf_config_get("cs-etm.threads");
	char *end;
	long nr;

	if (!setting)
		return CPU_COUNT(cpus) ?: CPU_SETSIZE;

	nr = strtol(setting, &end, 10);
	if (nr > 0 && !*end)
		return min_t(long, nr, CPU_SETSIZE);

	ui__error(CS_PREFIX "cs-etm.threads must be a number from 1 up, not '%s'.\n", setting);
	return 0;
}

int cs_workers__new(struct cs_workers **result)
{
	struct cs_workers *workers;
	unsigned int limit;
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		CPU_ZERO(&cpus);
	limit = thread_limit(&cpus);
	if (!limit)
		return -EINVAL;

	*result = workers = zalloc(struct_size(workers, threads, limit));
	if (!workers)
		return -ENOMEM;

	workers->limit = limit;
	workers->cpus = cpus;
	workers->avoided = -1;
	mutex_init(&workers->lock);
	cond_init(&workers->added);
	cond_init(&workers->done);
	INIT_LIST_HEAD(&workers->queue);
	return 0;
}

static void announce(struct cs_workers *workers)
{
	__atomic_fetch_add(&workers->news, 1, __ATOMIC_RELAXED);
}

/* Wait a short time for news. Look again at what is awaited, whether or not there is any. */
static bool watch(struct cs_workers *workers)
	EXCLUSIVE_LOCKS_REQUIRED(workers->lock)
{
	unsigned int seen = __atomic_load_n(&workers->news, __ATOMIC_RELAXED);
	u64 end = rdclock() + WATCH_NS;
	bool any;

	mutex_unlock(&workers->lock);
	do {
		any = __atomic_load_n(&workers->news, __ATOMIC_RELAXED) != seen;
	} while (!any && rdclock() < end);
	mutex_lock(&workers->lock);
	return any;
}

void cs_workers__delete(struct cs_workers *workers)
{
	if (!workers)
		return;

	mutex_lock(&workers->lock);
	workers->stopping = true;
	mutex_unlock(&workers->lock);
	announce(workers);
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
	bool busy = true;

	mutex_lock(&workers->lock);
	thread = ++workers->numbered;
	while (!workers->stopping) {
		if (oldest(workers)) {
			run(workers, oldest(workers), thread);
			mutex_unlock(&workers->lock);
			announce(workers);
			cond_signal(&workers->done);
			mutex_lock(&workers->lock);
			busy = true;
		} else if (busy && !workers->watching) {
			workers->watching = true;
			busy = watch(workers);
			workers->watching = false;
		} else {
			workers->idle++;
			cond_wait(&workers->added, &workers->lock);
			workers->idle--;
		}
	}
	mutex_unlock(&workers->lock);
	return NULL;
}

static void place_worker(const struct cs_workers *workers, unsigned int index)
{
	cpu_set_t cpus = workers->cpus;

	if (workers->avoided >= 0)
		CPU_CLR(workers->avoided, &cpus);
	if (CPU_COUNT(&cpus))
		pthread_setaffinity_np(workers->threads[index], sizeof(cpus), &cpus);
}

/*
 * The scheduler likes to put a thread beside the one that woke it, and may take longer to
 * part them than all the work takes. So the workers keep off the main thread's @cpu.
 */
static void avoid(struct cs_workers *workers, int cpu)
{
	if (cpu == workers->avoided)
		return;

	workers->avoided = cpu;
	for (unsigned int i = 0; i < workers->started; i++)
		place_worker(workers, i);
}

/* If no thread can be had, the others do its share. */
static void start_worker(struct cs_workers *workers)
{
	sigset_t all, before;

	/* perf's handlers expect to interrupt the main thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (!pthread_create(&workers->threads[workers->started], NULL, work, workers))
		place_worker(workers, workers->started++);
	pthread_sigmask(SIG_SETMASK, &before, NULL);

	/* perf enters a container to open its files, which setns() refuses to a shared root. */
	if (unshare(CLONE_FS))
		pr_debug(CS_PREFIX "Cannot have a root folder apart from the worker threads.\n");
}

void cs_workers__add(struct cs_workers *workers, struct cs_job *job)
{
	bool backlog, idle;

	avoid(workers, sched_getcpu());
	mutex_lock(&workers->lock);
	backlog = oldest(workers);
	idle = workers->idle && (backlog || !workers->watching);
	job->state = CS_JOB_QUEUED;
	list_add_tail(&job->node, &workers->queue);
	mutex_unlock(&workers->lock);

	announce(workers);
	if (idle)
		cond_signal(&workers->added);
	else if (backlog && workers->started + 1 < workers->limit)
		start_worker(workers);
}

/* A worker has @job. If that takes long, it may be waiting for a CPU, and can have this one. */
static void wait_for(struct cs_workers *workers, const struct cs_job *job)
	EXCLUSIVE_LOCKS_REQUIRED(workers->lock)
{
	if (watch(workers) || job->state == CS_JOB_DONE)
		return;

	avoid(workers, -1);
	cond_wait(&workers->done, &workers->lock);
}

void cs_workers__finish(struct cs_workers *workers, struct cs_job *job)
{
	mutex_lock(&workers->lock);
	while (job->state != CS_JOB_DONE) {
		struct cs_job *next = job->state == CS_JOB_QUEUED ? job : oldest(workers);

		if (next)
			run(workers, next, 0);
		else
			wait_for(workers, job);
	}
	mutex_unlock(&workers->lock);
}

void cs_workers__withdraw(struct cs_workers *workers, struct cs_job *job)
{
	mutex_lock(&workers->lock);
	if (job->state == CS_JOB_QUEUED) {
		list_del(&job->node);
		job->state = CS_JOB_DONE;
	}
	mutex_unlock(&workers->lock);
}

void cs_workers__cancel(struct cs_workers *workers, struct cs_job *job)
{
	cs_workers__withdraw(workers, job);
	mutex_lock(&workers->lock);
	while (job->state != CS_JOB_DONE)
		wait_for(workers, job);
	mutex_unlock(&workers->lock);
}
