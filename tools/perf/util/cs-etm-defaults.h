/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What to do with CoreSight trace when the user gave no --itrace. A recording with a
 * sampling event of its own is about those samples, and the trace is only their history.
 */
#ifndef __PERF_CS_ETM_DEFAULTS_H
#define __PERF_CS_ETM_DEFAULTS_H

#include <stdbool.h>
#include <linux/compiler.h>

struct perf_session;

/*
 * If @session is such a recording, of ETMv4 or ETE trace, change its itrace options to
 * synthesize nothing, to place the samples, and to give them @branches and @calls.
 * Options that the user gave stay; those that this chose for an earlier session do not.
 */
#ifdef HAVE_CSTRACE_SUPPORT
void cs_etm__default_to_samples(struct perf_session *session, bool branches, bool calls);
#else
static inline void cs_etm__default_to_samples(struct perf_session *session __maybe_unused,
					      bool branches __maybe_unused,
					      bool calls __maybe_unused)
{
}
#endif

#endif /* __PERF_CS_ETM_DEFAULTS_H */
