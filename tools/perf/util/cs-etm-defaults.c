// SPDX-License-Identifier: GPL-2.0
#include "cs-etm-defaults.h"

#include "auxtrace.h"
#include "cs-etm.h"
#include "data.h"
#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "session.h"

static bool has_sampling_event(struct evlist *evlist, u32 trace_type)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.type != trace_type && evsel->core.attr.sample_period &&
		    !evsel__is_dummy_event(evsel))
			return true;
	}
	return false;
}

/* Stops the walk once *@data has the answer. */
static int peek_info(struct perf_session *session, union perf_event *event,
		     u64 offset __maybe_unused, void *data)
{
	const struct perf_record_auxtrace_info *info = &event->auxtrace_info;
	const size_t magic = CS_HEADER_VERSION_MAX + CS_ETM_MAGIC;
	bool *sampled = data;

	/* A file that was saved from a pipe lacks the feature, but has the record early. */
	if (event->header.type != PERF_RECORD_AUXTRACE_INFO)
		return event->header.type == PERF_RECORD_SAMPLE &&
		       !perf_header__has_feat(&session->header, HEADER_AUXTRACE);

	*sampled = event->header.size > sizeof(*info) + magic * sizeof(*info->priv) &&
		   info->type == PERF_AUXTRACE_CS_ETM && info->priv[magic] != __perf_cs_etmv3_magic &&
		   has_sampling_event(session->evlist, info->priv[CS_PMU_TYPE_CPUS] >> 32);
	return 1;
}

void cs_etm__default_to_samples(struct perf_session *session, bool branches, bool calls)
{
	struct itrace_synth_opts *opts = session->itrace_synth_opts;
	bool sampled = false;

	if (opts->set && !opts->place_samples)
		return;

	if (!dump_trace && !perf_data__is_pipe(session->data) && session->header.data_size)
		perf_session__peek_events(session, session->header.data_offset,
					  session->header.data_size, peek_info, &sampled);

	/* This gives the sizes their defaults. */
	itrace_do_parse_synth_opts(opts, "LG", /*unset=*/0);
	opts->set = sampled;
	opts->place_samples = sampled;
	opts->add_last_branch = sampled && branches;
	opts->add_callchain = sampled && calls;
}
