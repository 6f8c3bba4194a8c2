// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/auxtrace.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/session.h"
#include "engine.h"
#include "index.h"
#include "recording.h"
#include "sideband.h"
#include "slices.h"

/* The configid term, which selects a preset such as strobing. */
#define CONFIG2_PRESET	GENMASK_ULL(63, 32)

static struct cs_cpu *add_cpu(struct cs_recording *rec, int nr)
{
	struct cs_cpu *cpu = zalloc(sizeof(*cpu));

	if (!cpu || etm_array__add(&rec->cpus, cpu)) {
		free(cpu);
		return NULL;
	}
	cpu->nr = nr;
	cpu->stream.cpu = cpu;
	return cpu;
}

static int compare_cpus(const void *a, const void *b)
{
	return etm_compare((*(struct cs_cpu *const *)a)->nr, (*(struct cs_cpu *const *)b)->nr);
}

/* ETE's metadata starts as ETMv4's does. */
static int add_cpus(struct cs_recording *rec, const struct cs_engine_params *params)
{
	for (int i = 0; i < params->nr_cpus; i++) {
		const u64 *metadata = params->metadata[i];
		struct cs_cpu *cpu = add_cpu(rec, metadata[CS_ETM_CPU]);

		if (!cpu)
			return -ENOMEM;

		cpu->trace_id = metadata[CS_ETMV4_TRCTRACEIDR] & CORESIGHT_TRACE_ID_VAL_MASK;
		cpu->unit.configr = metadata[CS_ETMV4_TRCCONFIGR];
		cpu->unit.idr0 = metadata[CS_ETMV4_TRCIDR0];
		cpu->unit.idr1 = metadata[CS_ETMV4_TRCIDR1];
		cpu->unit.idr2 = metadata[CS_ETMV4_TRCIDR2];
		cpu->unit.idr8 = metadata[CS_ETMV4_TRCIDR8];
		cpu->unit.ete = metadata[CS_ETM_MAGIC] == __perf_cs_ete_magic;
		if (cpu->unit.ete)
			cpu->unit.devarch = metadata[CS_ETE_TRCDEVARCH];
	}
	etm_array__sort(&rec->cpus, compare_cpus);
	rec->nr_numbered = rec->cpus.nr;
	return 0;
}

enum cs_scope cs_scope__of_event(const struct perf_event_attr *attr)
{
	return (attr->exclude_user ? 0 : CS_SCOPE_USER) |
	       (attr->exclude_kernel ? 0 : CS_SCOPE_KERNEL);
}

static void read_events(struct cs_recording *rec, bool *other_clock)
{
	struct evsel *evsel;

	evlist__for_each_entry(rec->session->evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;

		rec->pausing |= attr->aux_pause || attr->aux_resume || attr->aux_start_paused;
		rec->aux_samples |= !!(attr->sample_type & PERF_SAMPLE_AUX);
		*other_clock |= attr->use_clockid;
		if (attr->type == rec->pmu_type) {
			rec->scope |= cs_scope__of_event(attr);
			rec->strobed |= !!(attr->config2 & CONFIG2_PRESET);
			rec->timed = attr->sample_id_all && (attr->sample_type & PERF_SAMPLE_TIME);
		}
	}
}

static void choose_clock(struct cs_recording *rec, const struct cs_engine_params *params,
			 bool other_clock)
{
	struct perf_tsc_conversion *conversion = &rec->conversion;

	*conversion = *params->conversion;
	if (!conversion->time_mult && params->opts->use_timestamp)
		*conversion = (struct perf_tsc_conversion){ .time_mult = 1 };

	if (params->timeless) {
		rec->clock = CS_CLOCK_NONE;
	} else if (!params->virtual_timestamps || !rec->timed || other_clock ||
		   !conversion->time_mult || conversion->time_shift >= 64) {
		rec->clock = CS_CLOCK_FOREIGN;
	} else {
		rec->clock = CS_CLOCK_PERF;
		rec->tick = (u64)(conversion->time_mult - 1) >> conversion->time_shift;
	}
}

int cs_recording__init(struct cs_recording *rec, const struct cs_engine_params *params)
{
	bool other_clock = false;

	rec->pmu_type = params->pmu_type;
	rec->pid_format = params->pid_format;
	rec->snapshot = params->snapshot;
	cs_threads__init(&rec->threads);
	read_events(rec, &other_clock);
	choose_clock(rec, params, other_clock);
	return add_cpus(rec, params);
}

/* If the CPU is not known, it may have been any. */
static int add_toggle(struct cs_recording *rec, const struct cs_toggle *toggle)
{
	const struct cs_cpu *known = cs_recording__cpu(rec, toggle->cpu) ?:
				     cs_recording__cpu_of(rec, toggle->tid, toggle->time);
	size_t from = 0, to = rec->cpus.nr;

	if (known && known->nr >= 0 && rec->nr_numbered == rec->cpus.nr) {
		from = etm_bisect(i, 0, to, rec->cpus.at[i]->nr < known->nr);
		to = from + 1;
	}
	for (size_t i = from; i < to; i++) {
		struct cs_cpu *cpu = rec->cpus.at[i];

		if (cs_spans__add(toggle->start ? &cpu->starts : &cpu->toggles, toggle->time,
				  toggle->time) ||
		    (toggle->pause && cs_spans__add(&cpu->pauses, toggle->time, toggle->time)))
			return -ENOMEM;
	}
	return 0;
}

static int add_spans(struct cs_recording *rec, const struct cs_sideband *sideband)
{
	etm_array__for_each(&sideband->toggles, toggle) {
		if (add_toggle(rec, toggle))
			return -ENOMEM;
	}
	etm_array__for_each(&rec->cpus, cpu) {
		etm_array__for_each(&sideband->lost_anywhere.list, span) {
			if (cs_spans__add(&(*cpu)->lost_records, span->from, span->to))
				return -ENOMEM;
		}
		cs_spans__seal(&(*cpu)->pauses);
		cs_spans__seal(&(*cpu)->toggles);
		cs_spans__seal(&(*cpu)->starts);
		cs_spans__seal(&(*cpu)->lost_records);
		cs_spans__seal(&(*cpu)->lost_trace);
	}
	return 0;
}

int cs_recording__load(struct cs_recording *rec)
{
	struct cs_sideband sideband = {};
	struct cs_segments segments = {};
	int err;

	err = cs_sideband__read(&sideband, rec) ?:
	      cs_threads__build(&rec->threads, &sideband) ?:
	      cs_segments__build(&segments, rec, &sideband) ?:
	      cs_index__build(rec, &segments) ?:
	      cs_slices__build(rec, &sideband) ?:
	      add_spans(rec, &sideband);

	etm_array__free(&segments.list);
	cs_sideband__exit(&sideband);
	return err;
}

void cs_recording__exit(struct cs_recording *rec)
{
	etm_array__for_each(&rec->cpus, cpu) {
		etm_array__free(&(*cpu)->stream.periods);
		cs_spans__exit(&(*cpu)->pauses);
		cs_spans__exit(&(*cpu)->toggles);
		cs_spans__exit(&(*cpu)->starts);
		cs_spans__exit(&(*cpu)->lost_records);
		cs_spans__exit(&(*cpu)->lost_trace);
		free(*cpu);
	}
	etm_array__free(&rec->cpus);
	for (size_t i = 0; i < ARRAY_SIZE(rec->lanes); i++)
		etm_array__free(&rec->lanes[i].extents);
	cs_threads__exit(&rec->threads);
}

struct cs_cpu *cs_recording__cpu(const struct cs_recording *rec, int nr)
{
	size_t at = etm_bisect(i, 0, rec->nr_numbered, rec->cpus.at[i]->nr < nr);

	return at < rec->nr_numbered && rec->cpus.at[at]->nr == nr ? rec->cpus.at[at] : NULL;
}

struct cs_cpu *cs_recording__cpu_of(const struct cs_recording *rec, pid_t tid, u64 time)
{
	const struct cs_thread *thread = cs_threads__find(&rec->threads, tid);
	ssize_t slice = cs_slices__at(thread, time);

	if (thread && thread->own_cpu)
		return thread->own_cpu;
	if (rec->nr_numbered == 1)
		return rec->cpus.at[0];
	return slice < 0 ? NULL : thread->slices.at[slice].cpu;
}

struct cs_cpu *cs_recording__own_cpu(struct cs_recording *rec, pid_t tid)
{
	struct cs_thread *thread = cs_threads__findnew(&rec->threads, tid);

	if (thread && !thread->own_cpu) {
		thread->own_cpu = add_cpu(rec, -1);
		if (thread->own_cpu)
			thread->own_cpu->unit = rec->cpus.at[0]->unit;
	}
	return thread ? thread->own_cpu : NULL;
}

u64 cs_recording__time(const struct cs_recording *rec, const struct perf_sample *sample)
{
	if (!rec->timed)
		return sample->file_offset;
	return sample->time == (u64)-1 ? 0 : sample->time;
}

u64 cs_recording__convert(struct cs_recording *rec, u64 timestamp)
{
	if (rec->clock != CS_CLOCK_PERF || !timestamp)
		return timestamp;
	return tsc_to_perf_time(timestamp, &rec->conversion);
}
