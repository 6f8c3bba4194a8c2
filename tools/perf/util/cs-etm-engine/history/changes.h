/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A history is read against the mappings at the time of its sample. So it must end
 * where it reaches code that has been replaced since: those addresses now mean
 * something else. Changes to other code do not concern it.
 */
#ifndef __PERF_CS_CHANGES_H
#define __PERF_CS_CHANGES_H

#include "util/cs-etm-engine/decode/run.h"

/*
 * For one history. Set both to the time of its sample. The thread's own system calls
 * up to @own_until all came before the run that the history has reached.
 */
struct cs_changes {
	u64 now;
	u64 own_until;
};

/* Call as the history goes back from a run to @earlier. */
void cs_changes__step(struct cs_changes *changes, const struct cs_run *earlier);

/*
 * Look back from @point, over *@nr of its run's branches at most. If the history has to
 * end, this returns true and lowers *@nr to the number that it may have.
 */
bool cs_changes__cut(const struct cs_changes *changes, struct cs_cache *cache,
		     const struct cs_point *point, size_t *nr);

#endif /* __PERF_CS_CHANGES_H */
