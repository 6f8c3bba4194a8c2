/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf script indents a call by the depth of perf's own stack for the thread. That stack
 * knows nothing of gaps, signals or longjmp(), so it is given the depth of the call chain.
 */
#ifndef __PERF_CS_INDENT_H
#define __PERF_CS_INDENT_H

#include "emit.h"

int __cs_indent__set(struct cs_emitter *emitter, const struct cs_origin *origin,
		     const struct cs_run *run, u32 branch);

/* The next sample, from @origin, leads into @run after its path's first @branch branches. */
static inline int cs_indent__set(struct cs_emitter *emitter, const struct cs_origin *origin,
				 const struct cs_run *run, u32 branch)
{
	if (!emitter->opts.thread_stack || emitter->muted)
		return 0;
	return __cs_indent__set(emitter, origin, run, branch);
}

#endif /* __PERF_CS_INDENT_H */
