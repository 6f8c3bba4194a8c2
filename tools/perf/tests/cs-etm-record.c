// SPDX-License-Identifier: GPL-2.0
/*
 * What perf record asks for when cs_etm is recorded beside other events, seen
 * in the attributes that it would open. The PMU is made of plain files.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "tests.h"
#include "util/auxtrace.h"
#include "util/auxtrace-marks.h"
#include "util/auxtrace-watch.h"
#include "util/cs-etm-engine/engine.h"
#include "util/cs-etm-record.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/parse-events.h"
#include "util/perf_api_probe.h"
#include "util/pmu.h"
#include "util/pmus.h"
#include "util/record.h"
#include "util/session.h"
#include "util/util.h"

#define TIMESTAMP(n)	((n) << 4)
#define CONTEXTID	(1 << 14)
#define TIME		PERF_SAMPLE_TIME
#define CPU		PERF_SAMPLE_CPU

/* Options of perf record. */
enum {
	PER_THREAD	= 1 << 0,
	TIMESTAMP_OPT	= 1 << 1,
	NO_TIMESTAMP	= 1 << 2,
	NO_SAMPLE_CPU	= 1 << 3,
	AUX_SAMPLE	= 1 << 4,
};

struct recording {
	struct record_opts	opts;
	struct evlist		*evlist;
	struct evsel		*etm;
};

static int write_file(int dirfd, const char *pmu, const char *name, const char *text)
{
	char path[PATH_MAX];
	int fd, ret;

	scnprintf(path, sizeof(path), "%s/%s", pmu, name);
	fd = openat(dirfd, path, O_WRONLY | O_CREAT, 0600);
	if (fd < 0)
		return -1;

	ret = dprintf(fd, "%s\n", text) < 0;
	close(fd);
	return ret;
}

/* Adds the PMU, unless an earlier test in this process did. */
static int add_pmu(const char *name, const char *type, bool has_contextid)
{
	char dir[] = "/tmp/perf-cs-etm-record-XXXXXX", format[PATH_MAX];
	struct perf_pmu *pmu = perf_pmus__find(name);
	int dirfd;

	if (pmu)
		return 0;
	if (!mkdtemp(dir))
		return -1;

	dirfd = open(dir, O_DIRECTORY);
	scnprintf(format, sizeof(format), "%s/format", name);
	if (!mkdirat(dirfd, name, 0700) && !mkdirat(dirfd, format, 0700) &&
	    !write_file(dirfd, name, "type", type) &&
	    !write_file(dirfd, format, "timestamp", "config:4-7") &&
	    !(has_contextid && write_file(dirfd, format, "contextid", "config:14")))
		pmu = perf_pmus__add_test_pmu(dirfd, name);
	close(dirfd);
	rm_rf(dir);
	if (!pmu)
		return -1;

	pmu->auxtrace = true;
	pmu->selectable = true;
	return 0;
}

/* The steps of cmd_record() and cs_etm_recording_options() that matter here. */
static int recording__init(struct recording *rec, const char *events, unsigned int options)
{
	struct auxtrace_record itr = { .default_aux_sample_size = CS_ETM_DEFAULT_AUX_SAMPLE_SIZE };

	rec->opts = (struct record_opts){
		.target.uses_mmap	= true,
		.target.default_per_cpu	= true,
		.target.per_thread	= options & PER_THREAD,
		.sample_time		= !(options & NO_TIMESTAMP),
		.sample_time_set	= options & (TIMESTAMP_OPT | NO_TIMESTAMP),
		.sample_cpu_set		= options & NO_SAMPLE_CPU,
		.auxtrace_mmap_pages	= 32,
		.full_auxtrace		= true,
		.user_freq		= UINT_MAX,
		.user_interval		= ULLONG_MAX,
		.freq			= 4000,
	};
	rec->evlist = evlist__new();
	if (!rec->evlist || add_pmu("test_etm4", "9998", true) ||
	    add_pmu("test_etm3", "9997", false) || parse_event(rec->evlist, events) ||
	    auxtrace_parse_sample_options(&itr, rec->evlist, &rec->opts,
					  options & AUX_SAMPLE ? "" : NULL) ||
	    evlist__create_maps(rec->evlist, &rec->opts.target))
		return -1;

	rec->etm = evlist__first(rec->evlist);
	cs_etm_record__set_defaults(rec->etm, &rec->opts);
	evlist__config(rec->evlist, &rec->opts, /*callchain=*/NULL);
	return 0;
}

static int test__defaults(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		const char	*events;
		unsigned int	options;
		u64		config;		/* of the trace event */
		u64		fields;		/* of the last event */
	} cases[] = {
		{ "test_etm4//u,cpu-clock:u", 0, TIMESTAMP(1) | CONTEXTID, TIME | CPU },
		{ "test_etm4//u,cpu-clock:u", PER_THREAD, TIMESTAMP(1) | CONTEXTID, TIME | CPU },

		/* Trace alone needs no more than it ever did. */
		{ "test_etm4//u", 0, TIMESTAMP(1) | CONTEXTID, TIME },
		{ "test_etm4//u", PER_THREAD, 0, 0 },
		{ "test_etm4//u,dummy:u", PER_THREAD, 0, 0 },
		{ "test_etm4//u", PER_THREAD | TIMESTAMP_OPT, TIMESTAMP(1), TIME },
		{ "test_etm3//u,cpu-clock:u", PER_THREAD, 0, 0 },

		/* The user's choice stands. */
		{ "test_etm4/timestamp=9/u,cpu-clock:u", PER_THREAD,
		  TIMESTAMP(9) | CONTEXTID, TIME | CPU },
		{ "test_etm4/timestamp=0/u,cpu-clock:u", PER_THREAD, CONTEXTID, TIME | CPU },
		{ "test_etm4/contextid=0/u,cpu-clock:u", PER_THREAD, TIMESTAMP(1), TIME | CPU },
		{ "test_etm4//u,cpu-clock/time=0/u", PER_THREAD, TIMESTAMP(1) | CONTEXTID, CPU },
		{ "test_etm4//u,cpu-clock:u", PER_THREAD | NO_TIMESTAMP, CONTEXTID, CPU },
		{ "test_etm4//u,cpu-clock:u", NO_SAMPLE_CPU, TIMESTAMP(1) | CONTEXTID, TIME },

		{ "{test_etm4//u,cpu-clock:u}", AUX_SAMPLE, CONTEXTID, TIME | CPU },
		{ "{test_etm4//u,cpu-clock:u}", AUX_SAMPLE | PER_THREAD | NO_SAMPLE_CPU,
		  CONTEXTID, TIME | CPU },
		{ "{test_etm4//u,cpu-clock:u}", AUX_SAMPLE | TIMESTAMP_OPT,
		  TIMESTAMP(1) | CONTEXTID, TIME | CPU },
	};
	int ret = TEST_OK;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct recording rec;
		u64 config, fields;

		TEST_ASSERT_VAL(cases[i].events,
				!recording__init(&rec, cases[i].events, cases[i].options));
		config = rec.etm->core.attr.config;
		fields = evlist__last(rec.evlist)->core.attr.sample_type & (TIME | CPU);
		evlist__put(rec.evlist);

		if (config != cases[i].config || fields != cases[i].fields) {
			pr_debug("FAILED %s with options %#x: config %#llx, fields %#llx\n",
				 cases[i].events, cases[i].options,
				 (unsigned long long)config, (unsigned long long)fields);
			ret = TEST_FAIL;
		}
	}

	return ret;
}

static int test__aux_sample_options(struct test_suite *test __maybe_unused,
				    int subtest __maybe_unused)
{
	struct recording rec;
	int fits, too_small, with_snapshots;
	u32 size;

	TEST_ASSERT_VAL("set-up", !recording__init(&rec, "{test_etm4//u,cpu-clock:u}", AUX_SAMPLE));
	size = evlist__last(rec.evlist)->core.attr.aux_sample_size;
	fits = cs_etm_record__check_aux_sample(rec.etm, &rec.opts);

	rec.opts.auxtrace_snapshot_mode = true;
	with_snapshots = cs_etm_record__check_aux_sample(rec.etm, &rec.opts);

	rec.opts.auxtrace_snapshot_mode = false;
	rec.opts.auxtrace_mmap_pages = (size - 1) / page_size;
	too_small = cs_etm_record__check_aux_sample(rec.etm, &rec.opts);
	evlist__put(rec.evlist);

	TEST_ASSERT_EQUAL("default size", size, 8192);
	TEST_ASSERT_EQUAL("buffer that fits", fits, 0);
	TEST_ASSERT_EQUAL("snapshots", with_snapshots, -EINVAL);
	TEST_ASSERT_EQUAL("small buffer", too_small, -EINVAL);
	return TEST_OK;
}

/* The kernel's software PMU stands in for a driver that has no AUX sampling. */
static int test__aux_sample_driver(struct test_suite *test __maybe_unused,
				   int subtest __maybe_unused)
{
	struct recording rec;
	int err;

	if (!perf_can_comm_exec())
		return TEST_SKIP;

	TEST_ASSERT_VAL("set-up", !recording__init(&rec, "{test_etm4//u,cpu-clock:u}", AUX_SAMPLE));
	rec.etm->core.attr.type = PERF_TYPE_SOFTWARE;
	err = cs_etm_record__check_aux_sample(rec.etm, &rec.opts);
	evlist__put(rec.evlist);

	TEST_ASSERT_EQUAL("refusal", err, -EOPNOTSUPP);
	return TEST_OK;
}

/* The header names a group's leader by its index. */
static int test__group_moved_to_front(struct test_suite *test __maybe_unused,
				      int subtest __maybe_unused)
{
	struct evsel *etm, *evsel;
	struct recording rec;
	bool ordered;
	int idx = 0;

	TEST_ASSERT_VAL("set-up",
			!recording__init(&rec, "task-clock:u,{test_etm4//u,cpu-clock:u}", 0));
	etm = evsel__leader(evlist__last(rec.evlist));
	evlist__to_front(rec.evlist, etm);

	ordered = evlist__first(rec.evlist) == etm;
	evlist__for_each_entry(rec.evlist, evsel)
		ordered &= evsel->core.idx == idx++;
	evlist__put(rec.evlist);

	TEST_ASSERT_VAL("indexes follow the list", ordered);
	return TEST_OK;
}

static int test__snapshot_size(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct { u64 old, head, start; } cases[] = {
		{ 0, 100, 0 },
		{ 4000, 4200, 4000 },		/* past the end, with nothing overwritten */
		{ 100, 4196, 100 },
		{ 100, 4200, 104 },
		{ 0, 41000, 41000 - 4096 },
	};
	struct auxtrace_mmap buffer = { .len = 4096 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		u64 old = cases[i].old, head = cases[i].head;

		cs_etm_record__find_snapshot(/*itr=*/NULL, /*idx=*/0, &buffer, /*data=*/NULL,
					     &head, &old);
		TEST_ASSERT_VAL("the newest bytes", old == cases[i].start && head == cases[i].head);
	}
	return TEST_OK;
}

/* What was given to keep_record(). */
static struct {
	size_t nr;
	struct { u32 type; u64 first_word; } at[8];
} written;

static int keep_record(const struct perf_tool *tool __maybe_unused, union perf_event *event,
		       struct perf_sample *sample __maybe_unused,
		       struct machine *machine __maybe_unused)
{
	if (written.nr == ARRAY_SIZE(written.at))
		return -ENOSPC;

	written.at[written.nr].type = event->header.type;
	memcpy(&written.at[written.nr++].first_word, &event->header + 1, sizeof(u64));
	return 0;
}

static u64 monotonic_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static int test__marks(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	u64 enabled_at, disabled_at, enabled_again_at;
	struct auxtrace_marks marks;
	struct recording rec;

	TEST_ASSERT_VAL("set-up", !recording__init(&rec, "test_etm4//u,cpu-clock:u", 0));
	rec.opts.use_clockid = true;
	rec.opts.clockid = CLOCK_MONOTONIC;
	rec.opts.target.initial_delay = -1;
	written.nr = 0;
	auxtrace_marks__init(&marks, rec.etm, &rec.opts, /*page=*/NULL, /*tool=*/NULL, keep_record);
	auxtrace_marks__update(&marks);

	rec.etm->disabled = false;
	enabled_at = monotonic_time();
	auxtrace_marks__update(&marks);
	auxtrace_marks__update(&marks);

	auxtrace_marks__may_stop(&marks);
	disabled_at = monotonic_time();
	rec.etm->disabled = true;
	auxtrace_marks__may_stop(&marks);
	auxtrace_marks__update(&marks);

	rec.etm->disabled = false;
	enabled_again_at = monotonic_time();
	auxtrace_marks__close(&marks);
	auxtrace_marks__close(&marks);
	evlist__put(rec.evlist);

	TEST_ASSERT_EQUAL("marks", (int)written.nr, 4);
	for (size_t i = 0; i < written.nr; i++) {
		TEST_ASSERT_EQUAL("type", written.at[i].type,
				  (i % 2 ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE));
	}
	TEST_ASSERT_VAL("on after the enabling", written.at[0].first_word >= enabled_at);
	TEST_ASSERT_VAL("off before the disabling", written.at[1].first_word <= disabled_at);
	TEST_ASSERT_VAL("on again", written.at[2].first_word >= enabled_again_at);
	return TEST_OK;
}

/* The end of a ring buffer can split a record between any two words. */
static int test__watch(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct perf_event_header hw_id = { .type = PERF_RECORD_AUX_OUTPUT_HW_ID, .size = 24 };
	struct perf_event_header large = { .type = PERF_RECORD_MMAP2, .size = 200 };
	u64 words[3 + 25 + 3] = { [1] = 0x10, [29] = 0x12 };

	memcpy(&words[0], &hw_id, sizeof(hw_id));
	memcpy(&words[3], &large, sizeof(large));
	memcpy(&words[9], &hw_id, sizeof(hw_id));	/* only looks like one */
	memcpy(&words[28], &hw_id, sizeof(hw_id));

	for (size_t split = 0; split < ARRAY_SIZE(words); split++) {
		struct auxtrace_watch *watch = auxtrace_watch__new(/*trace=*/NULL, false);

		written.nr = 0;
		auxtrace_watch__feed(watch, words, split * sizeof(u64));
		auxtrace_watch__feed(watch, words + split, sizeof(words) - split * sizeof(u64));
		auxtrace_watch__synthesize(watch, /*tool=*/NULL, keep_record, /*machine=*/NULL);
		auxtrace_watch__delete(watch);

		TEST_ASSERT_VAL("both IDs", written.nr == 2 && written.at[0].first_word == 0x10 &&
					    written.at[1].first_word == 0x12);
	}
	return TEST_OK;
}

#ifdef HAVE_CSTRACE_SUPPORT
static int interrupt_at_second(struct perf_session *session __maybe_unused,
			       union perf_event *event __maybe_unused, u64 offset, void *nr_seen)
{
	++*(int *)nr_seen;
	session_done = offset > 0;
	return 0;
}

static int test__interrupted_walk(struct test_suite *test __maybe_unused,
				  int subtest __maybe_unused)
{
	const struct perf_event_header round = { PERF_RECORD_FINISHED_ROUND, 0, sizeof(round) };
	struct perf_event_header file[] __aligned(8) = { round, round, round, round };
	struct perf_session session = {
		.header.data_size	= sizeof(file),
		.one_mmap		= true,
		.one_mmap_addr		= file,
		.one_mmap_size		= sizeof(file),
	};
	int nr_seen = 0, err = cs_engine__walk(&session, interrupt_at_second, &nr_seen);

	session_done = 0;
	TEST_ASSERT_EQUAL("error", err, -EINTR);
	TEST_ASSERT_EQUAL("records", nr_seen, 2);
	return TEST_OK;
}
#endif

static struct test_case tests__cs_etm_record[] = {
	TEST_CASE("Defaults beside sampling events", defaults),
	TEST_CASE("AUX sample sizes and modes", aux_sample_options),
	TEST_CASE_REASON("AUX samples that the driver refuses", aux_sample_driver,
			 "cannot open events"),
	TEST_CASE("A trace group that was not named first", group_moved_to_front),
	TEST_CASE("Snapshots of a buffer that has wrapped", snapshot_size),
	TEST_CASE("Marks of when the trace was on", marks),
	TEST_CASE("Hardware IDs for the next file", watch),
#ifdef HAVE_CSTRACE_SUPPORT
	TEST_CASE("An interrupt ends the walk through the records", interrupted_walk),
#endif
	{ .name = NULL, }
};

struct test_suite suite__cs_etm_record = {
	.desc = "CoreSight record options",
	.test_cases = tests__cs_etm_record,
};
