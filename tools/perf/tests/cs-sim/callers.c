// SPDX-License-Identifier: GPL-2.0
/*
 * The true call stack at each step of a program. It goes by the stack pointer, which
 * trace does not show: a call lasts until that is back at its value from before.
 */
#include <search.h>
#include "program.h"

/* Stack pointers that are further apart than this are on different stacks. */
#define STACK_REACH	(512 * 1024)

struct stack {
	VEC(struct { u32 caller; u64 sp; }) calls;
	u64 first_sp;
};

struct walk {
	VEC(struct stack) stacks;
	struct stack *stack;
	struct program *program;
	void *known;
};

struct known {
	struct caller caller;
	u32 index;
};

static int compare_known(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct caller));
}

static u32 innermost(const struct stack *stack)
{
	return stack->calls.nr ? stack->calls.at[stack->calls.nr - 1].caller : 0;
}

static void push(struct walk *walk, u64 address, u64 sp)
{
	struct known key = {
		{ address, innermost(walk->stack), walk->stack->calls.nr + 1 },
		walk->program->callers.nr,
	};
	struct known **found = tsearch(&key, &walk->known, compare_known);

	if (*found == &key) {
		*found = memcpy(xzalloc(sizeof(key)), &key, sizeof(key));
		*vec_push(&walk->program->callers) = key.caller;
	}
	vec_push(&walk->stack->calls, (*found)->index, sp);
}

/* Ends the calls that were made with the stack pointer below @sp. Returns whether any were. */
static bool end_calls(struct stack *stack, u64 sp)
{
	size_t before = stack->calls.nr;

	while (stack->calls.nr && stack->calls.at[stack->calls.nr - 1].sp < sp)
		stack->calls.nr--;
	return stack->calls.nr < before;
}

/* Returns whether that is another stack than before. */
static bool find_stack(struct walk *walk, u64 sp)
{
	const struct stack *before = walk->stack;

	vec_for_each(stack, &walk->stacks) {
		if (sp - stack->first_sp + STACK_REACH < 2 * STACK_REACH) {
			walk->stack = stack;
			return stack != before;
		}
	}
	walk->stack = vec_push(&walk->stacks, .first_sp = sp);
	return true;
}

/* @block took the stack pointer from @old_sp to @sp, and led to @next. */
static void follow(struct walk *walk, const struct block *block, u64 next, u64 old_sp, u64 sp)
{
	if (flow__is_call(block->flow)) {
		push(walk, block__end(block), sp);
	} else if (block->flow == FLOW_RET || block->flow == FLOW_IJUMP) {
		bool left = find_stack(walk, sp);

		/* A tail call has the stack pointer of its call too. */
		if (end_calls(walk->stack, sp) || left || block->flow == FLOW_RET)
			end_calls(walk->stack, sp + 1);
	} else if (block->flow == FLOW_SVC && next != block__end(block)) {
		/* A signal's frame lies above its handler's, and is there until sigreturn. */
		if (sp < old_sp)
			push(walk, block__end(block), sp + 1);
		else
			end_calls(walk->stack, sp);
	}
}

void program__find_callers(struct program *program, const u64 *stack_pointers)
{
	struct walk walk = { .program = program };

	vec_push(&program->callers);
	find_stack(&walk, stack_pointers[0]);
	for (u64 step = 0; step < program->steps.nr; step++) {
		if (step)
			follow(&walk, program__block(program, step - 1),
			       program__block(program, step)->start, stack_pointers[step - 1],
			       stack_pointers[step]);
		vec_push(&program->stacks, innermost(walk.stack));
	}
}
