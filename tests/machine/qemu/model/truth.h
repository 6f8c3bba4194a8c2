/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each thread really executed, straight from the CPU and not from the
 * trace. Wherever the kernel may take a sample, a record goes to the file that
 * settings.truth names. The file is these records in the order of time, in the
 * host's byte order.
 */
#ifndef MODEL_TRUTH_H
#define MODEL_TRUTH_H

#include "hooks.h"
#include "packets.h"

#define TRUTH_DEPTH	64
#define TRUTH_CALLERS	16

enum truth_cause { TRUTH_IRQ, TRUTH_PAGE_FAULT, TRUTH_SYSTEM_CALL };

struct truth_history {
	uint32_t nr;
	/*
	 * How many of the thread's latest branches reached the sink, decodable.
	 * It may exceed the depth. An ETR can overwrite them later, and a driver
	 * can fail to fetch them.
	 */
	uint32_t kept;
	struct truth_branch {
		uint64_t from, to;
	} branches[TRUTH_DEPTH];	/* newest first */
};

struct truth_record {
	uint64_t ticks;		/* of the virtual counter, as perf's TIME_CONV knows it */
	uint32_t cpu;
	uint32_t cause;
	uint64_t tid;
	uint64_t el;
	uint64_t pc;		/* the exception's return address */
	uint64_t left_at;	/* where the thread last left user space */
	struct truth_history user, all;
	/* Return addresses in user space, innermost first. Signals and longjmp() mislead them. */
	uint64_t callers[TRUTH_CALLERS];
};

/* A branch or an exception. */
struct step {
	int cpu, el;
	uint32_t tid;
	uint64_t from, to;
	bool kept;		/* by the sink */
};

/* The others do nothing before this. */
void truth_start(void);
void truth_branch(const struct step *step, enum step_kind kind);
/* Follows truth_branch() for an ERET to user space. */
void truth_enter_user(const struct step *step, uint64_t link_register);
void truth_exception(const struct step *step, enum exception_type type, uint64_t ticks);

#endif
