// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <linux/perf_event.h>
#include <linux/zalloc.h>

#include "recording.h"
#include "schedule.h"
#include "workers.h"

enum cs_scope cs_scope__of_event(const struct perf_event_attr *attr)
{
	return (attr->exclude_user ? 0 : CS_SCOPE_USER) |
	       (attr->exclude_kernel ? 0 : CS_SCOPE_KERNEL);
}

void cs_recording__init(struct cs_recording *rec, struct perf_session *session)
{
	rec->session = session;
	cs_threads__init(&rec->threads);
}

struct cs_cpu *cs_recording__add_cpu(struct cs_recording *rec, int nr)
{
	struct cs_cpu *cpu = zalloc(sizeof(*cpu));

	assert(nr < 0 || rec->nr_numbered == rec->cpus.nr);
	if (!cpu || etm_array__add(&rec->cpus, cpu)) {
		free(cpu);
		return NULL;
	}
	cpu->nr = nr;
	cpu->index = rec->cpus.nr - 1;
	cpu->stream.cpu = cpu;
	rec->nr_numbered += nr >= 0;
	return cpu;
}

void cs_recording__exit(struct cs_recording *rec)
{
	cs_workers__delete(rec->workers);
	etm_array__for_each(&rec->cpus, cpu) {
		etm_array__free(&(*cpu)->stream.chunks);
		etm_array__free(&(*cpu)->turns);
		cs_coverage__exit(&(*cpu)->coverage);
		free(*cpu);
	}
	etm_array__free(&rec->cpus);
	for (size_t i = 0; i < ARRAY_SIZE(rec->lanes); i++)
		etm_array__free(&rec->lanes[i].extents);
	cs_coverage__exit(&rec->anywhere);
	cs_timeset__exit(&rec->disabled);
	cs_timeset__exit(&rec->unrecorded);
	cs_clock__exit(&rec->clock);
	cs_threads__exit(&rec->threads);
	cs_text__exit(&rec->text);
}

struct cs_cpu *cs_recording__cpu(const struct cs_recording *rec, int nr)
{
	size_t at = nr;

	/* Unless some CPU has no unit, the number is the index. */
	if (at >= rec->nr_numbered || rec->cpus.at[at]->nr != nr)
		at = etm_bisect(i, 0, rec->nr_numbered, rec->cpus.at[i]->nr < nr);
	return at < rec->nr_numbered && rec->cpus.at[at]->nr == nr ? rec->cpus.at[at] : NULL;
}

struct cs_cpu *cs_recording__cpu_of(const struct cs_recording *rec, pid_t tid, u64 time)
{
	const struct cs_thread *thread = cs_threads__find(&rec->threads, tid);
	ssize_t slice = cs_schedule__at(thread, time);

	if (thread && thread->own_cpu)
		return thread->own_cpu;
	if (rec->nr_numbered == 1)
		return rec->cpus.at[0];
	return slice < 0 ? NULL : thread->slices.at[slice].cpu;
}
