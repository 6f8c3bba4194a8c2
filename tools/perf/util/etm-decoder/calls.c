// SPDX-License-Identifier: GPL-2.0
#include "calls.h"

#define CALLS	(BIT(ETM_INSN_CALL) | BIT(ETM_INSN_IND_CALL))
#define RETURNS	(BIT(ETM_INSN_RETURN) | BIT(ETM_INSN_LINK_JUMP) | BIT(ETM_INSN_ERET))

void etm_calls__clear(struct etm_calls *calls)
{
	calls->returns.nr = 0;
	calls->whole = false;
}

int etm_calls__push(struct etm_calls *calls, u64 return_address)
{
	const size_t half = ETM_CALLS_MAX_DEPTH / 2;

	if (calls->returns.nr == ETM_CALLS_MAX_DEPTH) {
		memcpy(calls->returns.at, calls->returns.at + half, half * sizeof(u64));
		calls->returns.nr = half;
		calls->whole = false;
	}
	return etm_array__add(&calls->returns, return_address);
}

/*
 * A return to anywhere but the newest frame is longjmp(), an unwinder or a switch
 * of stacks. Even if an older frame has that address, recursion hides which.
 */
static void pop(struct etm_calls *calls, u64 target)
{
	if (calls->returns.nr && calls->returns.at[calls->returns.nr - 1] == target)
		calls->returns.nr--;
	else
		etm_calls__clear(calls);
}

int etm_calls__follow(struct etm_calls *calls, const struct etm_branch *branches, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		const struct etm_branch *branch = &branches[i];
		u64 next = branch->from + branch->size;

		if (!(BIT(branch->insn) & (CALLS | RETURNS)))
			continue;

		/* A call to the next instruction only reads the program counter. */
		if (BIT(branch->insn) & RETURNS)
			pop(calls, branch->to);
		else if (branch->to != next && etm_calls__push(calls, next))
			return -ENOMEM;
	}
	return 0;
}

void etm_calls__exit(struct etm_calls *calls)
{
	etm_array__free(&calls->returns);
}
