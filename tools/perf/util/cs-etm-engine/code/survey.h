/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The survey puts every chunk of the recording on trial, those in AUX samples too, to
 * settle the doubts of trust.h. It costs as much as a whole decode, so it waits until some
 * chunk wants code that is in doubt.
 */
#ifndef __PERF_CS_SURVEY_H
#define __PERF_CS_SURVEY_H

#include "util/session.h"

struct cs_code;

/* Call @fn for each record of the file. Returns 0 or -errno. */
typedef int (*cs_walk_t)(struct perf_session *session, peek_events_cb_t fn, void *data);

/*
 * Call on the main thread, which may be in the middle of a chunk. Returns whether the
 * verdicts are final. If not, there was a SIGINT, or the images have an error.
 */
bool cs_survey__run(struct cs_code *code);

#endif /* __PERF_CS_SURVEY_H */
