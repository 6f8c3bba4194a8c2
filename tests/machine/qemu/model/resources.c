// SPDX-License-Identifier: GPL-2.0
/*
 * The trace unit's counters, resource selectors and filters, as far as Linux
 * uses them: counter 0 counts cycles, to ask for timestamps or, with counter 1
 * counting its zeros, to strobe the trace. There are no start and stop points.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "settings.h"
#include "unit.h"

#define EVENT_FALSE		0
#define EVENT_TRUE		1
#define RSCTLR_GROUP_COUNTERS	2
#define CNTCTLR_RELOADS_ITSELF	BIT(16)
#define VICTLR_EXCLUDE_EL0	20
#define NR_ADDRESS_RANGES	4

/* Counter 0 is at zero for one cycle only, so the caller says whether it has been. */
static bool event_fires(const struct unit *u, uint8_t event, bool counter0_zero)
{
	uint32_t select = u->reg[TRCRSCTLR + (event & 31)];

	if (event == EVENT_FALSE || event == EVENT_TRUE)
		return event == EVENT_TRUE;

	return extract32(select, 16, 4) == RSCTLR_GROUP_COUNTERS &&
	       ((select & BIT(0) && counter0_zero) || (select & BIT(1) && !u->reg[TRCCNTVR + 1]));
}

/* Returns how often it reached zero. */
static uint64_t run_counter0(struct unit *u, uint64_t cycles)
{
	uint64_t *value = &u->reg[TRCCNTVR], period = u->reg[TRCCNTRLDVR] ?: 1;

	if (cycles < *value) {
		*value -= cycles;
		return 0;
	}
	cycles -= *value;
	*value = period - cycles % period;
	return cycles / period + 1;
}

bool unit_run_counters(struct unit *u)
{
	uint64_t *counter1 = &u->reg[TRCCNTVR + 1], zeros = 0;
	int64_t now = model_cycles(u->cs);

	if (u->allowed && u->reg[TRCCNTCTLR] == (CNTCTLR_RELOADS_ITSELF | EVENT_TRUE))
		zeros = run_counter0(u, now - u->counters_ran_at);
	u->counters_ran_at = now;

	for (uint64_t i = 0; u->reg[TRCCNTCTLR + 1] && i < zeros; i++)
		*counter1 = *counter1 ? *counter1 - 1 : u->reg[TRCCNTRLDVR + 1];

	return event_fires(u, u->reg[TRCTSCTLR], zeros);
}

bool unit_views(const struct unit *u, uint64_t pc)
{
	uint32_t include = extract32(u->reg[TRCVIIECTLR], 0, NR_ADDRESS_RANGES);

	if (!u->allowed || u->reg[TRCVICTLR] & BIT(VICTLR_EXCLUDE_EL0 + u->context.el) ||
	    !event_fires(u, u->reg[TRCVICTLR], false))
		return false;

	for (int i = 0; include >> i; i++) {
		/* A range is a pair of 64-bit comparators. */
		const uint64_t *range = &u->reg[TRCACVR + 4 * i];

		if (include & BIT(i) && pc >= range[0] && pc <= range[2])
			return true;
	}
	return !include;
}
