/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf data convert --to-bolt, --to-llvm and --to-autofdo: exact profiles from
 * all of a CoreSight trace.
 */
#ifndef __PERF_CS_CONVERT_H
#define __PERF_CS_CONVERT_H

#include <linux/compiler.h>

#include "util/data-convert.h"
#include "util/debug.h"

struct cs_counter;
struct perf_session;

enum profile_format {
	PROFILE_BOLT,
	PROFILE_LLVM,
	PROFILE_AUTOFDO,
	NR_PROFILE_FORMATS,
};

#ifdef HAVE_CSTRACE_SUPPORT

/* Write each format whose entry in @dirs is not NULL. On an error the user has been told why. */
int convert__perf2profiles(const char *input, const char *const dirs[NR_PROFILE_FORMATS],
			   const struct perf_data_convert_opts *opts);

/* For the engine: the counter to feed, if that is what @session is for; else NULL. */
struct cs_counter *cs_convert__counter(const struct perf_session *session);

#else

static inline int convert__perf2profiles(const char *input __maybe_unused,
					 const char *const *dirs __maybe_unused,
					 const struct perf_data_convert_opts *opts __maybe_unused)
{
	pr_err("Profiles are made from CoreSight trace. Build perf with CORESIGHT=1 to decode it.\n");
	return -1;
}

#endif

#endif /* __PERF_CS_CONVERT_H */
