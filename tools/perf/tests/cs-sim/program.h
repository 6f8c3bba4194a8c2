/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One run of a program, as the blocks it executed. Capturing it under qemu is
 * slow, so it is kept in a file, and every task in a recording replays one.
 */
#ifndef SIM_PROGRAM_H
#define SIM_PROGRAM_H

#include "a64.h"
#include "image.h"

/* The steps from @first up to but excluding @end; empty if @end is 0. */
struct span {
	u64 first, end;
};

/* A return address, under which lie those of @parent. The first is the empty stack. */
struct caller {
	u64 address;
	u32 parent, depth;
};

struct program {
	VEC(struct block) blocks;
	VEC(u32) steps;			/* indexes into @blocks */
	VEC(struct caller) callers;	/* no two are the same stack */
	VEC(u32) stacks;		/* for each step, an index into @callers */
	VEC(struct mapping) mappings;	/* in order; the program itself is first */
	/*
	 * Ends on the block and the call stack that it starts with, and maps
	 * nothing, so replaying it again and again is still a possible run.
	 */
	struct span loop;
	struct span handler;		/* a signal handler, through to sigreturn */
};

static inline const struct block *program__block(const struct program *program, u64 step)
{
	return &program->blocks.at[program->steps.at[step]];
}

/* Runs @argv, a program below @root, under qemu. Only its first thread is followed. */
struct program *program__capture(const char *root, char **argv);
/* Fills in @callers and @stacks, from the stack pointer at the start of each step. */
void program__find_callers(struct program *program, const u64 *stack_pointers);
/* Finds the spans, and writes the file. */
void program__save(struct program *program, const char *name);
struct program *program__load(const char *name);
/* Marks the blocks in files whose names contain @part. */
void program__mark_unreadable(struct program *program, const char *part);

#endif /* SIM_PROGRAM_H */
