/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What did a thread run just before this? Every rule for where a history must be
 * cut is here. Two runs are linked only if it is certain that nothing which
 * counts ran between them.
 */
#ifndef __PERF_CS_LINK_H
#define __PERF_CS_LINK_H

#include "run.h"

enum cs_link {
	CS_LINK_JOINED,		/* the run carries on where the earlier one ended */
	CS_LINK_VECTOR,		/* the earlier one took an exception, and this is its handler */
	CS_LINK_ENTRY,		/* likewise, but from user space, which is out of scope */
	/* There is no earlier run to be had: */
	CS_LINK_CUT,		/* it is the first, or follows a pause, a signal... */
	CS_LINK_LOST,		/* trace or records are missing */
	CS_LINK_DAMAGED,	/* the trace is noise, or does not fit the code */
	CS_LINK_UNREADABLE,	/* the code is missing */
};

/* Find the run of @run's thread before it, counting only those in @scope. */
enum cs_link cs_link__previous(struct cs_paths *paths, enum cs_scope scope,
			       const struct cs_run *run, struct cs_run *earlier);

/* Why nothing can be linked to a run that ended so. */
enum cs_link cs_link__broken_by(enum etm_end how);

#endif /* __PERF_CS_LINK_H */
