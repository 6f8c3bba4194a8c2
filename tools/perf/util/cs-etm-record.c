// SPDX-License-Identifier: GPL-2.0
#include "cs-etm-record.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/coresight-pmu.h>
#include <linux/kernel.h>
#include <perf/cpumap.h>

#include "../perf-sys.h"
#include "auxtrace.h"
#include "cpumap.h"
#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "evsel_config.h"
#include "pmu.h"
#include "record.h"

/*
 * A unit stamps each exception, and then once in 2^(value - 1) cycles. The first places a sample.
 * The others tell it from a gap, and which thread ran. Where the term has only one bit, both
 * of these set it.
 */
#define TIMESTAMPS_DENSEST	1
#define TIMESTAMPS_SPARSE	9

#define TS_SOURCE_VIRTUAL	1

struct evsel *cs_etm_record__event(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->pmu && !strcmp(evsel->pmu->name, CORESIGHT_ETM_PMU_NAME))
			return evsel;
	}

	return NULL;
}

static bool has_sampling_event(struct evsel *etm)
{
	struct evsel *evsel;

	evlist__for_each_entry(etm->evlist, evsel) {
		if (evsel != etm && !evsel__is_dummy_event(evsel))
			return true;
	}

	return false;
}

/* Faults and system calls can follow each other more closely than interrupts do. */
static bool only_pmu_samples(struct evsel *etm)
{
	struct evsel *evsel;

	evlist__for_each_entry(etm->evlist, evsel) {
		if (evsel != etm && !evsel__is_dummy_event(evsel) &&
		    !(evsel->pmu && evsel->pmu->is_core))
			return false;
	}

	return true;
}

/* Whether each unit stamps its trace with the counter that perf's clock is made from. */
static bool stamps_perf_time(const struct evsel *etm, const struct record_opts *opts)
{
	struct perf_cpu_map *cpus = cpu_map__online();
	bool all = cpus && !opts->use_clockid;
	struct perf_cpu cpu;
	unsigned int idx;

	perf_cpu_map__for_each_cpu(cpu, idx, cpus) {
		char name[32];
		int source;

		scnprintf(name, sizeof(name), "cpu%d/ts_source", cpu.cpu);
		all = all && perf_pmu__scan_file(etm->pmu, name, "%d", &source) == 1 &&
		      source == TS_SOURCE_VIRTUAL;
	}
	perf_cpu_map__put(cpus);
	return all;
}

/* A filter or a strobing configuration turns the trace on and off, with no exception. */
static bool may_flicker(const struct evsel *etm)
{
	u64 id = 0;

	return etm->filter || (evsel__config_exists(etm, "configid") &&
			       !evsel__get_config_val(etm, "configid", &id) && id);
}

void cs_etm_record__set_defaults(struct evsel *etm, struct record_opts *opts)
{
	struct perf_cpu_map *cpus = evlist__core(etm->evlist)->user_requested_cpus;
	bool per_cpu = !perf_cpu_map__is_any_cpu_or_is_empty(cpus);
	bool asked_for_time = opts->sample_time && opts->sample_time_set;
	/* ETMv3 has no context IDs, and its trace cannot be matched with samples. */
	bool for_samples = has_sampling_event(etm) && perf_pmu__has_format(etm->pmu, "contextid");
	/* Per-CPU trace is ordered by time, and samples are placed in it by time. */
	bool needs_time = per_cpu || (for_samples && opts->sample_time);
	bool sparse = for_samples && only_pmu_samples(etm) && !may_flicker(etm) &&
		      stamps_perf_time(etm, opts);
	struct evsel *evsel;

	/* An AUX sample brings its own trace, where timestamps would crowd out branches. */
	if (asked_for_time || (needs_time && !opts->auxtrace_sample_mode))
		evsel__set_config_if_unset(etm, "timestamp",
					   sparse ? TIMESTAMPS_SPARSE : TIMESTAMPS_DENSEST);

	/* Context IDs tell whose trace it is. */
	if (per_cpu || for_samples)
		evsel__set_config_if_unset(etm, "contextid", 1);

	if (!for_samples)
		return;

	/* As if by -T, or --per-thread would drop the time. --no-timestamp still wins. */
	opts->sample_time_set = true;
	if (!opts->sample_cpu_set)
		opts->sample_cpu = true;

	/* Nothing else tells which trace unit's registers describe an AUX sample. */
	evlist__for_each_entry(etm->evlist, evsel) {
		if (evsel->core.attr.aux_sample_size)
			evsel__set_sample_bit(evsel, CPU);
	}
}

void cs_etm_record__track(struct evsel *tracking, struct record_opts *opts)
{
	/* Code may be mapped after perf has read /proc, and before it enables the trace. */
	if (target__has_task(&opts->target))
		tracking->immediate = true;

	/* This time stands still on a CPU that went offline. All events must be read alike. */
	if (target__has_cpu(&opts->target))
		opts->running_time = true;
}

int cs_etm_record__check_overwrite(struct evsel *etm, const struct record_opts *opts)
{
	const struct evsel_config_term *term = evsel__get_config_term(etm, OVERWRITE);

	if (!opts->overwrite && !(term && term->val.overwrite))
		return 0;

	pr_err("CoreSight trace and the records that decode it cannot go in an overwritten ring buffer.\n"
	       "  To keep only the newest, use -Se, and put the overwrite term on the sampling event alone.\n");
	return -EINVAL;
}

int cs_etm_record__find_snapshot(struct auxtrace_record *itr __maybe_unused, int idx __maybe_unused,
				 struct auxtrace_mmap *mm, unsigned char *data __maybe_unused,
				 u64 *head, u64 *old)
{
	/* Every sink's driver counts the head up, and never wraps it. */
	if (*head - *old > mm->len)
		*old = *head - mm->len;
	return 0;
}

/* Returns 0 or a negative errno. */
static int try_member(int leader_fd, u32 aux_sample_size)
{
	struct perf_event_attr attr = {
		.size		 = sizeof(attr),
		.type		 = PERF_TYPE_SOFTWARE,
		.config		 = PERF_COUNT_SW_DUMMY,
		.exclude_kernel	 = 1,
		.exclude_hv	 = 1,
		.aux_sample_size = aux_sample_size,
	};
	int fd = sys_perf_event_open(&attr, /*pid=*/0, /*cpu=*/-1, leader_fd, 0);

	if (fd < 0)
		return -errno;

	close(fd);
	return 0;
}

/*
 * A driver that cannot copy trace into samples is not marked in sysfs. The only
 * sign is an EINVAL for the sampling event, which perf record would then drop.
 * Any other failure is left for the real open to report.
 */
static bool driver_refuses_aux_samples(const struct evsel *etm)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= etm->core.attr.type,
		.config2	= etm->core.attr.config2,	/* names the sink */
		.disabled	= 1,
		.exclude_kernel	= 1,
		.exclude_hv	= 1,
	};
	int fd = sys_perf_event_open(&attr, /*pid=*/0, /*cpu=*/-1, /*group_fd=*/-1, 0);
	bool refuses;

	if (fd < 0)
		return false;

	refuses = try_member(fd, CS_ETM_DEFAULT_AUX_SAMPLE_SIZE) == -EINVAL && !try_member(fd, 0);
	close(fd);
	return refuses;
}

int cs_etm_record__check_aux_sample(struct evsel *etm, const struct record_opts *opts)
{
	size_t buffer_size = (size_t)opts->auxtrace_mmap_pages * page_size;
	struct evsel *evsel;

	if (!opts->auxtrace_sample_mode)
		return 0;

	if (opts->auxtrace_snapshot_mode) {
		pr_err("CoreSight trace goes either in snapshots (-S) or in samples (--aux-sample), not both.\n");
		return -EINVAL;
	}

	evlist__for_each_entry(etm->evlist, evsel) {
		if (evsel->core.attr.aux_sample_size > buffer_size) {
			pr_err("An AUX sample of %u bytes exceeds the AUX buffer of %zu bytes. Enlarge it with -m.\n",
			       evsel->core.attr.aux_sample_size, buffer_size);
			return -EINVAL;
		}
	}

	if (driver_refuses_aux_samples(etm)) {
		pr_err("This kernel's CoreSight driver cannot put trace in samples (--aux-sample).\n"
		       "  That needs a TRBE sink, and a kernel whose TRBE driver supports AUX sampling.\n"
		       "  Record continuous trace, or windows of it with aux-action, instead.\n");
		return -EOPNOTSUPP;
	}

	return 0;
}
