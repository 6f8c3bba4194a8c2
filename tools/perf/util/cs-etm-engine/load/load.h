/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a file to a recording. All that the other files of this folder keep is gone
 * once that is done.
 */
#ifndef __PERF_CS_LOAD_H
#define __PERF_CS_LOAD_H

#include "util/cs-etm-engine/recording/params.h"
#include "util/cs-etm-engine/recording/recording.h"

/*
 * Fill @rec, which is new. Returns 0, -ENOMEM, or another error that the user has been
 * told of. After a SIGINT, some of the trace may be left out.
 */
int cs_recording__load(struct cs_recording *rec, const struct cs_engine_params *params);

#endif /* __PERF_CS_LOAD_H */
