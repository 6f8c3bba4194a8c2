// SPDX-License-Identifier: GPL-2.0
#include <linux/zalloc.h>

#include "util/config.h"
#include "util/cs-etm-engine/decode/cache.h"
#include "util/cs-etm-engine/load/load.h"
#include "util/cs-etm-engine/load/records.h"
#include "util/cs-etm-engine/output/attach.h"
#include "util/cs-etm-engine/output/filter.h"
#include "util/cs-etm-engine/output/profile/convert.h"
#include "util/cs-etm-engine/output/profile/counter.h"
#include "util/cs-etm-engine/output/synth.h"
#include "util/data.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/session.h"
#include "engine.h"

struct cs_engine {
	struct cs_recording rec;
	struct cs_cache cache;
	struct cs_filter filter;
	struct cs_attach *attach;	/* NULL unless samples are placed */
	struct cs_synth *synth;		/* NULL without i, y, b or e */
	struct cs_counter *counter;	/* borrowed; NULL unless profiles are being made */
	struct cs_resident resident;
};

static bool attaches(const struct itrace_synth_opts *opts)
{
	return opts->add_last_branch || opts->add_callchain;
}

static bool synthesizes(const struct itrace_synth_opts *opts)
{
	return opts->instructions || opts->cycles || opts->branches || opts->errors;
}

static bool has_old_units(const struct cs_engine_params *params)
{
	for (int i = 0; i < params->nr_cpus; i++) {
		if (params->metadata[i][CS_ETM_MAGIC] == __perf_cs_etmv3_magic)
			return true;
	}
	return false;
}

static bool has_trace_event(const struct cs_engine_params *params)
{
	struct evsel *evsel;

	evlist__for_each_entry(params->session->evlist, evsel) {
		if (evsel->core.attr.type == params->pmu_type)
			return true;
	}
	return false;
}

static int choose_back_end(struct etm_decoder *decoder)
{
	const char *name = perf_config_get("cs-etm.decoder");

	decoder->force_opencsd = name && !strcmp(name, "opencsd");
	if (!name || decoder->force_opencsd || !strcmp(name, "native"))
		return 0;

	ui__error(CS_PREFIX "cs-etm.decoder must be native or opencsd, not '%s'.\n", name);
	return -EINVAL;
}

/* The session would give only the error's number. */
static int explain(int err)
{
	if (err == -ENOMEM)
		ui__error(CS_PREFIX "There is not enough memory to decode the trace.\n");
	return err;
}

static int start(struct cs_engine *engine, const struct cs_engine_params *params)
{
	const struct itrace_synth_opts *opts = params->opts;
	struct cs_counter *counter = cs_convert__counter(params->session);
	bool places = opts->place_samples && has_trace_event(params);
	int err;

	cs_recording__init(&engine->rec, params->session);
	cs_cache__init(&engine->cache, &engine->rec);
	engine->cache.code.walk = cs_records__walk;
	/* With no --itrace, @opts are only the defaults, and lack the filters. */
	cs_filter__init(&engine->filter, &engine->rec, params->session->itrace_synth_opts);
	if (opts->dont_decode || (!attaches(opts) && !places && !synthesizes(opts) && !counter))
		return 0;

	err = choose_back_end(&engine->cache.decoder) ?: cs_recording__load(&engine->rec, params);
	/* The session is about to stop, and an interrupt is no error. */
	if (err == -EINTR)
		return 0;

	/* The user has not asked for places, so it is no error if the records cannot give them. */
	places &= cs_clock__is_perfs(&engine->rec.clock) || engine->rec.aux_samples;
	if (!err && (attaches(opts) || places)) {
		err = cs_attach__check(&engine->rec, opts);
		engine->attach = err ? NULL : cs_attach__new(&engine->cache, opts);
		err = err ?: engine->attach ? 0 : -ENOMEM;
	}
	if (!err && synthesizes(opts)) {
		engine->synth = cs_synth__new(&engine->cache, &engine->filter, params);
		err = engine->synth ? 0 : -ENOMEM;
	}
	if (!err && counter) {
		err = cs_counter__start(counter, &engine->cache);
		engine->counter = counter;
	}
	return err;
}

int cs_engine__new(struct cs_engine **engine, const struct cs_engine_params *params)
{
	int err;

	*engine = NULL;
	if (perf_data__is_pipe(params->session->data) && !params->opts->dont_decode) {
		ui__error(CS_PREFIX "This command cannot decode trace from this pipe, as that takes two passes.\n"
			  "  Make a file of it with 'perf inject -i - -o FILE'.\n");
		return -EINVAL;
	}
	if (dump_trace && !params->opts->dont_decode)
		return 0;

	if (has_old_units(params) && !params->opts->dont_decode) {
		if (!attaches(params->opts))
			return 0;
		ui__error(CS_PREFIX "--itrace=L and G need ETMv4 or ETE trace. This is ETMv3 or PTM.\n");
		return -EINVAL;
	}

	if (attaches(params->opts) && !has_trace_event(params)) {
		ui__error(CS_PREFIX "There is no trace for --itrace=L or G: perf record could not open the cs_etm event.\n"
			  "  Record again while no other perf is using it.\n");
		return -EINVAL;
	}

	*engine = zalloc(sizeof(**engine));
	err = *engine ? start(*engine, params) : -ENOMEM;
	if (err) {
		cs_engine__delete(*engine);
		*engine = NULL;
	}
	return explain(err);
}

void cs_engine__delete(struct cs_engine *engine)
{
	if (!engine)
		return;

	cs_synth__delete(engine->synth);
	cs_attach__delete(engine->attach);
	cs_cache__exit(&engine->cache);
	cs_recording__exit(&engine->rec);
	free(engine);
}

int cs_engine__event(struct cs_engine *engine, union perf_event *event,
		     struct perf_sample *sample)
{
	u64 time = cs_clock__record_time(&engine->rec.clock, sample);
	int err = 0;

	cs_resident__touch(&engine->resident, engine->rec.session, sample->file_offset);

	/* Without times, only an AUX record is sure to come after the kernel's mappings. */
	if (engine->synth && time && (engine->rec.clock.timed || event->header.type == PERF_RECORD_AUX))
		err = cs_synth__until(engine->synth, time);

	if (event->header.type == PERF_RECORD_EXIT) {
		if (engine->attach)
			cs_attach__thread_exit(engine->attach, event->fork.tid);
		if (engine->synth)
			cs_synth__thread_exit(engine->synth, event->fork.tid);
	}
	if (!err && engine->attach && event->header.type == PERF_RECORD_SAMPLE)
		err = cs_attach__sample(engine->attach, sample,
					cs_filter__passes(&engine->filter, sample->time, sample->cpu,
							  sample->pid, sample->tid));
	if (!err && engine->counter && event->header.type == PERF_RECORD_SAMPLE)
		err = cs_counter__sample(engine->counter, sample);
	return explain(err);
}

void cs_engine__buffer(struct cs_engine *engine, const union perf_event *event)
{
	struct perf_session *session = engine->rec.session;

	if (session->one_mmap)
		cs_resident__touch(&engine->resident, session, session->one_mmap_offset +
				   ((uintptr_t)event - (uintptr_t)session->one_mmap_addr));
}

int cs_engine__walk(struct perf_session *session, peek_events_cb_t fn, void *data)
{
	return cs_records__walk(session, fn, data);
}

int cs_engine__flush(struct cs_engine *engine)
{
	int err = engine->synth ? cs_synth__finish(engine->synth) : 0;

	if (!err && engine->counter)
		err = cs_counter__finish(engine->counter);
	if (engine->attach)
		cs_attach__summarize(engine->attach);
	return explain(err);
}
