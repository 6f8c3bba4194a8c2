/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Worker threads, which do jobs before the main thread needs their results. Only the
 * main thread adds jobs. It takes the results in an order of its own, and
 * does a job itself if no worker has begun it. So nothing depends on how many there are.
 *
 * A job reads what is constant, and writes only to itself. It opens no file, gives no
 * message and uses nothing of perf's session, which is not made for threads.
 */
#ifndef __PERF_CS_WORKERS_H
#define __PERF_CS_WORKERS_H

#include <linux/list.h>

/**
 * struct cs_job - a piece of work. Its owner sets @run, and zeroes the rest.
 * @run: does it. @thread is below cs_workers__nr(), and 0 for the main thread.
 * @node: in the queue.
 * @state: private.
 * @gave_up: see cs_job__give_up(). The job may clear it.
 */
struct cs_job {
	void (*run)(struct cs_job *job, unsigned int thread);
	struct list_head node;
	enum { CS_JOB_DONE, CS_JOB_QUEUED, CS_JOB_RUNNING } state;
	bool gave_up;
};

/* Whether the caller is part of a job. Any thread may call this, and the next. */
bool cs_job__is_running(void);

/* Call before doing what no job may. In a job, this marks it and returns true. */
bool cs_job__give_up(void);

struct cs_workers;

/* As many as cs-etm.threads says. Returns 0, -ENOMEM, or -EINVAL with a message. */
int cs_workers__new(struct cs_workers **workers);

/* Every job has been finished or cancelled. @workers may be NULL. */
void cs_workers__delete(struct cs_workers *workers);

/* How many threads may run jobs, with the main one. Each starts when there is work for it. */
unsigned int cs_workers__nr(const struct cs_workers *workers);

void cs_workers__add(struct cs_workers *workers, struct cs_job *job);

/* Return once @job is done. While another thread has it, this one does later jobs. */
void cs_workers__finish(struct cs_workers *workers, struct cs_job *job);

/* If no thread has begun @job, none will, and it counts as done. */
void cs_workers__withdraw(struct cs_workers *workers, struct cs_job *job);

/* Return once @job is done, or will not be begun. */
void cs_workers__cancel(struct cs_workers *workers, struct cs_job *job);

#endif /* __PERF_CS_WORKERS_H */
