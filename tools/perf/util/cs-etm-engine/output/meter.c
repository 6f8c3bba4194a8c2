// SPDX-License-Identifier: GPL-2.0
#include "meter.h"

void cs_meter__enter(struct cs_meter *meter, const struct etm_path *path, const struct cs_run *run)
{
	const struct etm_count *counts = path->counts.at;

	meter->next = etm_bisect(i, 0, path->counts.nr, counts[i].run < run->index);
	meter->end = etm_bisect(i, meter->next, path->counts.nr, counts[i].run == run->index);
	meter->mark += run->etm.first_insn;
}

/* Returns whether @count adds to the tally. */
static bool take(struct cs_meter *meter, const struct etm_count *count)
{
	bool placed = count->place != ETM_COUNT_EARLIER;
	bool adds = meter->running && placed && count->cycles;

	if (adds) {
		meter->tally.insns += count->insns - meter->mark;
		meter->tally.cycles += count->cycles;
	}
	meter->running = placed;
	meter->mark = count->insns;
	meter->next++;
	return adds;
}

bool cs_meter__advance(struct cs_meter *meter, const struct etm_path *path, u32 insn,
		       bool exception)
{
	bool ends_there = false;

	while (meter->next < meter->end) {
		const struct etm_count *count = &path->counts.at[meter->next];
		bool at_exception = count->place == ETM_COUNT_AT_EXCEPTION;

		if (count->insns > insn || (at_exception && !exception))
			break;
		ends_there = take(meter, count) && count->insns == insn && at_exception == exception;
	}
	return ends_there;
}

const struct etm_count *cs_meter__reach(struct cs_meter *meter, const struct etm_path *path,
					const struct cs_tally *goal)
{
	while (meter->next < meter->end) {
		const struct etm_count *count = &path->counts.at[meter->next];

		if (take(meter, count) && meter->tally.insns >= goal->insns &&
		    meter->tally.cycles >= goal->cycles)
			return count;
	}
	return NULL;
}

void cs_meter__leave(struct cs_meter *meter, const struct cs_run *run, bool flows)
{
	meter->running &= flows;
	meter->mark -= run->etm.end_insn;
}
