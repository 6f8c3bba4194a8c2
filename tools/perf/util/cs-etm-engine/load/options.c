// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>

#include "util/cs-etm-engine/recording/recording.h"
#include "util/env.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/session.h"
#include "options.h"

/* Whether @option is -D or --delay, and it or @next gives a range of times. */
static bool is_delay_range(const char *option, const char *next)
{
	bool is_long = strstarts(option, "--");
	const char *value = is_long ? strchrnul(option, '=') : strchr(option, 'D');

	if (*option != '-' || !value || (is_long && !strstarts(option, "--del")))
		return false;

	value += !!*value;
	value = *value ? value : next;
	return *value && strchr(value + 1, '-');
}

bool cs_options__may_toggle(const struct cs_recording *rec)
{
	const struct perf_env *env = perf_session__env(rec->session);

	for (int i = 0; env->cmdline_argv && i < env->nr_cmdline; i++) {
		const char *next = i + 1 < env->nr_cmdline ? env->cmdline_argv[i + 1] : "";

		if (!strcmp(env->cmdline_argv[i], "--"))
			break;
		if (strstarts(env->cmdline_argv[i], "--cont") ||
		    is_delay_range(env->cmdline_argv[i], next))
			return true;
	}
	/* The event is off while a snapshot is copied. With switch records, that shows. */
	return rec->snapshot && !rec->has_switches;
}

/* With -C, an event has an ID for only some CPUs. A file that was cut off lacks their number. */
void cs_options__count_cpus(struct cs_recording *rec)
{
	u32 online = perf_session__env(rec->session)->nr_cpus_online ?: INT32_MAX;
	struct evsel *evsel;

	rec->all_cpus = !rec->cpu_wide || rec->nr_numbered >= online;
	rec->all_switches = rec->all_cpus;
	evlist__for_each_entry(rec->session->evlist, evsel)
		rec->all_switches |= evsel->core.attr.context_switch && evsel->core.ids >= online;
}
