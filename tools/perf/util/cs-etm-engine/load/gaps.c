// SPDX-License-Identifier: GPL-2.0
#include "util/cs-etm-engine/recording/recording.h"
#include "gaps.h"
#include "sideband.h"

/* If the CPU is not known, it may have been any. */
static int add_toggle(struct cs_recording *rec, const struct cs_toggle *toggle)
{
	const struct cs_cpu *known = cs_recording__cpu(rec, toggle->cpu) ?:
				     cs_recording__cpu_of(rec, toggle->tid, toggle->time);
	size_t from = 0, to = rec->cpus.nr;

	if (known && known->nr >= 0 && rec->nr_numbered == rec->cpus.nr) {
		from = known->index;
		to = from + 1;
	}
	for (size_t i = from; i < to; i++) {
		struct cs_coverage *cpu = &rec->cpus.at[i]->coverage;

		if (cs_timeset__add(toggle->start ? &cpu->starts : &cpu->toggles, toggle->time,
				    toggle->time) ||
		    (toggle->pause && cs_timeset__add(&cpu->pauses, toggle->time, toggle->time)))
			return -ENOMEM;
	}
	return 0;
}

int cs_gaps__find(struct cs_recording *rec, const struct cs_sideband *sideband)
{
	etm_array__for_each(&sideband->toggles, toggle) {
		if (add_toggle(rec, toggle))
			return -ENOMEM;
	}
	etm_array__for_each(&rec->cpus, cpu) {
		etm_array__for_each(&sideband->lost_anywhere.list, span) {
			if (cs_timeset__add(&(*cpu)->coverage.lost_records, span->from, span->to))
				return -ENOMEM;
		}
		cs_coverage__seal(&(*cpu)->coverage);
	}
	return 0;
}
