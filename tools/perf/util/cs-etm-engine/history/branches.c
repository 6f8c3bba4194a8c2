// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/overflow.h>
#include <linux/zalloc.h>

#include "util/branch.h"
#include "branches.h"
#include "changes.h"
#include "laps.h"

/* A thread can take any number of exceptions between two branches. */
#define MAX_RUNS_PER_STACK	(1 << 16)

static const u8 branch_types[] = {
	[ETM_INSN_COND]		= PERF_BR_COND,
	[ETM_INSN_JUMP]		= PERF_BR_UNCOND,
	[ETM_INSN_CALL]		= PERF_BR_CALL,
	[ETM_INSN_IND_CALL]	= PERF_BR_IND_CALL,
	[ETM_INSN_IND_JUMP]	= PERF_BR_IND,
	[ETM_INSN_LINK_JUMP]	= PERF_BR_IND,
	[ETM_INSN_RETURN]	= PERF_BR_RET,
	[ETM_INSN_ERET]		= PERF_BR_ERET,
};

static struct branch_flags extended(unsigned int type)
{
	return (struct branch_flags){ .type = PERF_BR_EXTEND_ABI, .new_type = type };
}

static struct branch_flags exception_type(enum etm_exception exception)
{
	switch (exception) {
	case ETM_EXCEPTION_CALL:
		return (struct branch_flags){ .type = PERF_BR_SYSCALL };
	case ETM_EXCEPTION_SYSTEM_ERROR:
		return (struct branch_flags){ .type = PERF_BR_SERROR };
	case ETM_EXCEPTION_DEBUG_HALT:
		return extended(PERF_BR_ARM64_DEBUG_HALT);
	case ETM_EXCEPTION_INST_DEBUG:
		return extended(PERF_BR_ARM64_DEBUG_INST);
	case ETM_EXCEPTION_DATA_DEBUG:
		return extended(PERF_BR_ARM64_DEBUG_DATA);
	case ETM_EXCEPTION_ALIGNMENT:
		return extended(PERF_BR_NEW_FAULT_ALGN);
	case ETM_EXCEPTION_INST_FAULT:
		return extended(PERF_BR_NEW_FAULT_INST);
	case ETM_EXCEPTION_DATA_FAULT:
		return extended(PERF_BR_NEW_FAULT_DATA);
	case ETM_EXCEPTION_FIQ:
		return extended(PERF_BR_ARM64_FIQ);
	default:
		return (struct branch_flags){ .type = PERF_BR_IRQ };
	}
}

static u8 privilege(const struct cs_run *run)
{
	return run->etm.context.el ? PERF_BR_PRIV_KERNEL : PERF_BR_PRIV_USER;
}

struct branch_stack *cs_branch_stack__new(size_t size)
{
	struct branch_stack *stack = zalloc(struct_size(stack, entries, size));

	if (stack)
		stack->hw_idx = -1ULL;
	return stack;
}

/* An entry has its target's privilege. Only a run's last branch can leave the run's. */
static void add_branches(struct cs_cache *cache, const struct cs_run *run, u32 end, u8 later_priv,
			 struct branch_stack *stack, size_t room, struct cs_laps *laps)
{
	const struct etm_path *path = cs_run__path(run, cache);
	size_t nr = min_t(size_t, end - run->etm.first_branch, room);
	struct branch_entry *entries = stack->entries + stack->nr;
	u8 priv = privilege(run);

	if (cache->err)
		return;

	for (size_t i = 0; i < nr; i++) {
		const struct etm_branch *branch = &path->branches.at[end - 1 - i];

		entries[i] = (struct branch_entry){
			.from = branch->from,
			.to = branch->to,
			.flags = { .type = branch_types[branch->insn], .priv = priv },
		};
	}
	if (nr && entries[0].flags.type == PERF_BR_ERET)
		entries[0].flags.priv = later_priv;
	if (path->counts.nr || laps->entry)
		cs_laps__branches(laps, path, run, end, entries, nr);
	stack->nr += nr;
}

enum cs_reason cs_branches__collect(struct cs_cache *cache, const struct cs_point *point,
				    enum cs_scope scope, u64 now, struct branch_stack *stack,
				    size_t size)
{
	struct cs_run run = *point->run;
	struct cs_link link;
	const struct cs_run *earlier = &link.earlier;
	struct cs_changes changes = { now, now };
	struct cs_laps laps = {};
	size_t room = size;
	bool changed;

	stack->nr = 0;
	changed = cs_changes__cut(&changes, cache, point, &room);
	add_branches(cache, &run, point->branch, privilege(&run), stack, room, &laps);

	for (unsigned int i = 0; !changed && stack->nr < size && i < MAX_RUNS_PER_STACK; i++) {
		cs_link__find(&link, cache, scope, &run);
		if (link.cut)
			return link.cut;

		cs_changes__step(&changes, earlier);
		room = size - stack->nr - link.vector;
		changed = cs_changes__cut(&changes, cache, &(struct cs_point){
			earlier, earlier->etm.end_branch, earlier->etm.end }, &room);
		if (changed && !room)
			break;

		if (link.vector) {
			struct branch_entry *entry = &stack->entries[stack->nr++];

			entry->from = earlier->etm.end;
			entry->to = run.etm.start;
			entry->flags = exception_type(earlier->etm.exception);
			entry->flags.priv = privilege(&run);
		}
		if (laps.entry || link.vector)
			cs_laps__link(&laps, cache, &run, &link, stack->entries + stack->nr - link.vector);
		add_branches(cache, earlier, earlier->etm.end_branch, privilege(&run), stack, room,
			     &laps);
		run = *earlier;
	}
	if (laps.entry && !changed)
		cs_laps__finish(&laps, cache, scope, &run);
	if (stack->nr == size)
		return CS_REASON_NONE;
	return changed ? CS_REASON_CODE_CHANGED : CS_REASON_TOO_FAR;
}

bool cs_branch_stack__agree(struct branch_stack *stack, const struct branch_stack *other)
{
	if (stack->nr != other->nr)
		return false;

	for (size_t i = 0; i < stack->nr; i++) {
		struct branch_entry *entry = &stack->entries[i], twin = other->entries[i];

		if (entry->flags.cycles != twin.flags.cycles)
			entry->flags.cycles = twin.flags.cycles = 0;
		if (memcmp(entry, &twin, sizeof(twin)))
			return false;
	}
	return true;
}
