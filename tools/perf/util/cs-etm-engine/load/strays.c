// SPDX-License-Identifier: GPL-2.0
#include "aux-match.h"
#include "sideband.h"
#include "strays.h"
#include "trace-ids.h"

/* Whether another buffer took trace from the sink of @stray while its own had no record. */
static bool is_overtaken(const struct cs_recording *rec, const struct cs_segments *segments,
			 const struct cs_segment *stray)
{
	const struct cs_cpu *closer = cs_recording__cpu(rec, stray->cpu);

	for (const struct cs_segment *at = stray; at > segments->list.at &&
	     (--at)->order > stray->after;) {
		const struct cs_cpu *other = cs_recording__cpu(rec, at->cpu);

		if ((rec->per_thread ? at->tid != stray->tid : other != closer) &&
		    (!other || cs_trace_id__serves(closer, other)))
			return true;
	}
	return false;
}

int cs_strays__find(struct cs_recording *rec, const struct cs_sideband *sideband,
		    const struct cs_segments *segments)
{
	bool named = sideband->aux.nr && sideband->aux.at->cpu != -1;

	etm_array__for_each(&segments->list, stray) {
		if (stray->raw || stray->before != CS_TIME_MAX || !stray->order ||
		    !((named && stray->cpu == -1) || is_overtaken(rec, segments, stray)))
			continue;

		etm_array__for_each(&rec->cpus, cpu) {
			if (cs_trace_id__serves(cs_recording__cpu(rec, stray->cpu), *cpu) &&
			    cs_timeset__add(&(*cpu)->coverage.sets[CS_TIMES_LOST_TRACE],
					    stray->after + 1, stray->order - 1))
				return -ENOMEM;
		}
	}
	return 0;
}
