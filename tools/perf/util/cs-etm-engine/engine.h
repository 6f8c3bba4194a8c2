/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The engine for ETMv4 and ETE trace: all that cs-etm.c needs to know of it.
 * It attaches history to recorded samples, synthesizes new ones, and counts profiles.
 * cs-etm.c keeps the metadata, packet dumps, and ETMv3 and PTM.
 */
#ifndef __PERF_CS_ENGINE_H
#define __PERF_CS_ENGINE_H

#include "util/cs-etm-engine/recording/params.h"
#include "util/session.h"

struct cs_engine;

/*
 * Take over the recording. Returns 0 with *@engine left NULL if that is cs-etm.c's
 * job. On an error the user has been told why.
 */
int cs_engine__new(struct cs_engine **engine, const struct cs_engine_params *params);
void cs_engine__delete(struct cs_engine *engine);

/* Call with each record, in order of time, before the tool sees it. */
int cs_engine__event(struct cs_engine *engine, union perf_event *event,
		     struct perf_sample *sample);

/* Call as each AUXTRACE record is read. */
void cs_engine__buffer(struct cs_engine *engine, const union perf_event *event);

/* As perf_session__peek_events() over the whole file, compressed records included. */
int cs_engine__walk(struct perf_session *session, peek_events_cb_t fn, void *data);

/* There are no more records. */
int cs_engine__flush(struct cs_engine *engine);

#endif /* __PERF_CS_ENGINE_H */
