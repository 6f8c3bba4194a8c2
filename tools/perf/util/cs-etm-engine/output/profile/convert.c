// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>
#include <linux/err.h>
#include <linux/kernel.h>

#include "util/auxtrace.h"
#include "util/data.h"
#include "util/event.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/time-utils.h"
#include "util/tool.h"
#include "convert.h"
#include "counter.h"
#include "formats.h"

/* Leaves room in a file's name for a number and a suffix. */
#define MAX_STEM	200

static const struct {
	const char *suffix;
	void (*print)(FILE *out, const struct cs_binary *binary);
} formats[NR_PROFILE_FORMATS] = {
	[PROFILE_BOLT]		= { "bolt", cs_format__bolt },
	[PROFILE_LLVM]		= { "llvm", cs_format__llvm },
	[PROFILE_AUTOFDO]	= { "autofdo", cs_format__autofdo },
};

struct convert {
	struct perf_tool tool;
	struct cs_counter counter;
	const char *const *dirs;
	bool force;
};

static int process_auxtrace_info(const struct perf_tool *tool, struct perf_session *session,
				 union perf_event *event)
{
	if (event->auxtrace_info.type == PERF_AUXTRACE_CS_ETM)
		return perf_event__process_auxtrace_info(tool, session, event);

	pr_err("The trace in this recording is not CoreSight's, so it gives no profile.\n");
	return -EINVAL;
}

struct cs_counter *cs_convert__counter(const struct perf_session *session)
{
	if (!session->tool || session->tool->auxtrace_info != process_auxtrace_info)
		return NULL;
	return &container_of(session->tool, struct convert, tool)->counter;
}

static bool has_profile(const struct cs_binary *binary)
{
	return binary->ranges.list.nr;
}

static int compare_binaries(const void *left, const void *right)
{
	const struct cs_binary *a = *(struct cs_binary *const *)left;
	const struct cs_binary *b = *(struct cs_binary *const *)right;

	return strcmp(a->name, b->name) ?: etm_compare(b->taken, a->taken);
}

static bool stem_is_taken(const struct cs_binaries *binaries, const char *stem)
{
	etm_array__for_each(&binaries->list, binary) {
		if ((*binary)->stem && !strcmp((*binary)->stem, stem))
			return true;
	}
	return false;
}

static int choose_stem(const struct cs_binaries *binaries, struct cs_binary *binary)
{
	const char *slash = strrchr(binary->name, '/');
	char stem[NAME_MAX];
	size_t length = strlen(cs_printable(stem, MAX_STEM, slash ? slash + 1 : binary->name));

	for (int i = 2; stem_is_taken(binaries, stem); i++)
		scnprintf(stem + length, sizeof(stem) - length, "-%d", i);
	binary->stem = strdup(stem);
	return binary->stem ? 0 : -ENOMEM;
}

static int write_file(const struct convert *convert, const struct cs_binary *binary,
		      enum profile_format format)
{
	const char *dir = convert->dirs[format];
	char path[PATH_MAX + NAME_MAX];
	FILE *out = NULL;
	int err;

	scnprintf(path, sizeof(path), "%s/%s.%s", dir, binary->stem, formats[format].suffix);
	if (!mkdir(dir, 0777) || errno == EEXIST)
		out = fopen(path, convert->force ? "w" : "wx");
	if (out) {
		bool failed;

		formats[format].print(out, binary);
		failed = ferror(out);
		if (!fclose(out) && !failed)
			return 0;
	}

	err = errno ?: EIO;
	pr_err("Cannot write %s: %m.%s\n", path, err == EEXIST ? " Use --force to overwrite it." : "");
	if (out)
		unlink(path);
	return -err;
}

static int write_files(struct convert *convert)
{
	struct cs_binaries *binaries = &convert->counter.binaries;
	int err = 0;

	etm_array__sort(&binaries->list, compare_binaries);
	etm_array__for_each(&binaries->list, binary) {
		if (!has_profile(*binary))
			continue;

		err = err ?: choose_stem(binaries, *binary);
		for (int format = 0; !err && format < NR_PROFILE_FORMATS; format++)
			err = convert->dirs[format] ? write_file(convert, *binary, format) : 0;
	}
	return err;
}

/* Returns whether the trace reached @binary at all. */
static bool print_row(const struct cs_binary *binary)
{
	bool reached = has_profile(binary) || binary->taken;
	char name[PATH_MAX];

	for (int reason = 0; reason < CS_NR_REASONS; reason++)
		reached |= !!binary->gaps[reason];
	if (!reached)
		return false;

	fprintf(stderr, "%14" PRIu64 " %14" PRIu64 "  %-24s %s\n", binary->file ? binary->taken : 0,
		binary->file ? 0 : binary->taken, binary->stem ?: "-",
		cs_printable(name, sizeof(name), binary->name));
	if (binary->excuse && (binary->taken || binary->gaps[CS_REASON_UNREADABLE]))
		fprintf(stderr, "%33s%s\n", "", binary->excuse);
	for (int reason = 0; reason < CS_NR_REASONS; reason++) {
		if (binary->gaps[reason])
			fprintf(stderr, "%33sgaps: %" PRIu64 " (%s)\n", "", binary->gaps[reason],
				cs_reason__gap(reason));
	}
	return true;
}

static int summarize(const struct cs_counter *counter)
{
	bool reached = false, written = false;

	fprintf(stderr, "%14s %14s  %-24s %s\n", "Branches", "Left out", "Profile", "Binary");
	etm_array__for_each(&counter->binaries.list, binary) {
		reached |= print_row(*binary);
		written |= has_profile(*binary);
	}
	reached |= print_row(&counter->binaries.unknown);
	if (counter->untimely)
		fprintf(stderr, "%14d %14s  %-24s outside --time\n", 0, "-", "-");
	if (written)
		return 0;

	pr_err("No profile was written: %s\n",
	       reached ? "each binary was left out, for the reason above." :
	       counter->untimely ? "none of the trace is within --time." :
	       "the trace is empty. Did the program run on a traced CPU, at a traced level, within any filter?");
	return -ENODATA;
}

static int run(struct convert *convert, struct perf_session *session, const char *times)
{
	struct cs_counter *counter = &convert->counter;
	int room, err = symbol__init(perf_session__env(session));

	if (!err && times)
		err = perf_time__parse_for_ranges(times, session, &counter->window.times, &room,
						  &counter->window.nr_times);
	err = err ?: perf_session__process_events(session);
	if (err)
		return err;

	if (!counter->cache) {
		pr_err("No profile was written: the recording has no ETMv4 or ETE trace. Record with -e cs_etm//u.\n");
		return -ENODATA;
	}
	return write_files(convert) ?: summarize(counter);
}

int convert__perf2profiles(const char *input, const char *const dirs[NR_PROFILE_FORMATS],
			   const struct perf_data_convert_opts *opts)
{
	struct perf_data data = {
		.mode = PERF_DATA_MODE_READ,
		.path = input,
		.force = opts->force,
		.decodes_trace = true,
	};
	struct convert convert = { .dirs = dirs, .force = opts->force };
	struct itrace_synth_opts nothing = { .set = true };
	struct perf_tool *tool = &convert.tool;
	struct perf_session *session;
	int err;

	perf_tool__init(tool, /*ordered_events=*/true);
	tool->mmap = perf_event__process_mmap;
	tool->mmap2 = perf_event__process_mmap2;
	tool->comm = perf_event__process_comm;
	tool->namespaces = perf_event__process_namespaces;
	tool->fork = perf_event__process_fork;
	tool->attr = perf_event__process_attr;
	tool->build_id = perf_event__process_build_id;
	tool->id_index = perf_event__process_id_index;
	tool->auxtrace_info = process_auxtrace_info;
	tool->auxtrace = perf_event__process_auxtrace;

	session = perf_session__new(&data, tool);
	if (IS_ERR(session))
		return PTR_ERR(session);

	session->itrace_synth_opts = &nothing;
	err = run(&convert, session, opts->time_str);
	cs_counter__exit(&convert.counter);
	free(convert.counter.window.times);
	perf_session__delete(session);
	return err;
}
