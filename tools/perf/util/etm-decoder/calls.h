/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A call stack, kept from the branches of one thread. It holds only frames whose
 * calls were seen, and drops them when it can no longer vouch for them.
 *
 * Trace does not show the stack pointer. To the branches alone, a switch of stacks
 * can look like a return or a tail call. So the code around each is asked too.
 */
#ifndef __PERF_ETM_CALLS_H
#define __PERF_ETM_CALLS_H

#include <stdint.h>

#include "path.h"

/* Beyond this depth the older half is forgotten. */
#define ETM_CALLS_MAX_DEPTH	16384

/* What some code does to the stack, beyond what its branches show. */
enum etm_role {
	ETM_ROLE_NONE,
	ETM_ROLE_UNKNOWN,	/* it cannot be read */

	/* Of the code that leads up to a branch or a system call. */
	ETM_ROLE_SWITCH,	/* it loads the stack pointer, as longjmp() and coroutines do */
	ETM_ROLE_UNWIND,	/* it moves the stack pointer as libgcc's unwinder does */
	ETM_ROLE_ROOT,		/* it makes the outermost call of a stack */
	ETM_ROLE_SIGRETURN,

	/* Of the code at a target. */
	ETM_ROLE_START,		/* a program starts there */
	ETM_ROLE_SAVE,		/* it saves the stack pointer, as setjmp() does */
	ETM_ROLE_RESTORER,	/* a signal handler returns to it */
	ETM_ROLE_ABORT,		/* the kernel sends a restartable sequence to it */
	ETM_ROLE_INSIDE,	/* the code before runs on into it, so it starts no function */
};

enum etm_side { ETM_SOURCE, ETM_TARGET };

#define ETM_SITES_MEMO	65536

/**
 * struct etm_sites - answers questions about the code that is being followed.
 * @role: of the code on that side of @address.
 * @pad: where an exception lands in a frame that is at the instruction @address; or 0.
 * @space: the same address holds the same code while this is the same. It is not 0.
 * @memo: ETM_SITES_MEMO earlier answers of @role, zeroed to start with.
 */
struct etm_sites {
	enum etm_role (*role)(struct etm_sites *sites, u64 address, enum etm_side side);
	u64 (*pad)(struct etm_sites *sites, u64 address);
	uintptr_t space;
	struct etm_site {
		u64 key;
		uintptr_t space;
		u8 role;
	} *memo;
};

/**
 * struct etm_mark - something that happened in a frame, and lasts as long as that does.
 * @address: where the call that saved returns to, or where the signal interrupted.
 * @depth: how many return addresses lie under the frame.
 * @kind: what happened.
 * @exception: for a signal, the enum etm_exception after which it was delivered.
 */
struct etm_mark {
	u64 address;
	u32 depth;
	enum {
		ETM_MARK_SAVING,	/* setjmp() has not returned yet */
		ETM_MARK_JUST_SAVED,	/* it has, and no later call has */
		ETM_MARK_SAVED,
		ETM_MARK_SIGNAL,	/* the frame is a handler's */
		ETM_MARK_DIVERTED,	/* it was, and sigreturn then led somewhere else */
	} kind:8;
	u8 exception;
};

/**
 * struct etm_calls - the stack. A zeroed one is empty.
 * @returns: outermost first.
 * @marks: in order of depth.
 * @doubts: after a longjmp() that fits several frames, their depths, in order. @returns
 *	    is that of the deepest. Later returns tell them apart.
 * @whole: there is no frame beyond these. In the kernel, it is for the caller to set this.
 * @strayed: it has dropped frames, at a jump or a return that it could not follow.
 */
struct etm_calls {
	DECLARE_ETM_ARRAY(returns, u64);
	DECLARE_ETM_ARRAY(marks, struct etm_mark);
	DECLARE_ETM_ARRAY(doubts, u32);
	bool whole;
	bool strayed;
};

void etm_calls__clear(struct etm_calls *calls);
void etm_calls__exit(struct etm_calls *calls);

/* How many of the innermost @returns are certain. */
size_t etm_calls__certain(const struct etm_calls *calls);

/* The thread has called sigreturn, and resumes at @address. */
void etm_calls__sigreturn(struct etm_calls *calls, u64 address);

/* The rest return 0 or -ENOMEM. An exception is a call, and ERET its return. */
int etm_calls__push(struct etm_calls *calls, u64 return_address);

/* The thread took @exception at @address, and resumes in a signal handler. */
int etm_calls__signal(struct etm_calls *calls, u64 address, enum etm_exception exception);

/* With no @sites, all code is taken to be ordinary. */
int etm_calls__follow(struct etm_calls *calls, const struct etm_branch *branches, size_t nr,
		      struct etm_sites *sites);

int etm_calls__copy(struct etm_calls *to, const struct etm_calls *from);

#endif /* __PERF_ETM_CALLS_H */
