/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread's last branches before a point of the trace. Recorded samples and
 * synthesized ones get theirs here alike. Nothing is kept between calls: it walks
 * back from the point for as far as it needs.
 */
#ifndef __PERF_CS_BRANCHES_H
#define __PERF_CS_BRANCHES_H

#include "link.h"

struct branch_stack;

/* Room for @size branches. Free it with free(). */
struct branch_stack *cs_branch_stack__new(size_t size);

/*
 * Fill @stack with up to @size branches in @scope, newest first. Their addresses
 * will be read against the mappings of the time @now. Returns CS_REASON_NONE if the
 * stack is full, and otherwise why not.
 */
enum cs_reason cs_branches__collect(struct cs_cache *cache, const struct cs_point *point,
				    enum cs_scope scope, u64 now, struct branch_stack *stack,
				    size_t size);

/* Whether the two have the same branches. Cycles that differ become unknown in @stack. */
bool cs_branch_stack__agree(struct branch_stack *stack, const struct branch_stack *other);

#endif /* __PERF_CS_BRANCHES_H */
