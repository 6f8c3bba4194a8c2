// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "calls.h"

/* A longjmp() that fits more frames than this is not followed. */
#define MAX_DOUBTS	64

/* The calls from a caller of longjmp() to the jump: glibc has a helper that makes it. */
#define LONGJMP_CALLS	2

static __always_inline enum etm_role role_of(struct etm_sites *sites, u64 address,
					     enum etm_side side)
{
	struct etm_site *site;
	u64 key = address | side;

	if (!sites)
		return ETM_ROLE_NONE;

	site = &sites->memo[(address / A64_INSN_SIZE + side + sites->space) % ETM_SITES_MEMO];
	if (unlikely(site->key != key || site->space != sites->space))
		*site = (struct etm_site){ key, sites->space, sites->role(sites, address, side) };
	return site->role;
}

void etm_calls__clear(struct etm_calls *calls)
{
	calls->returns.nr = 0;
	calls->marks.nr = 0;
	calls->doubts.nr = 0;
	calls->whole = false;
	calls->strayed = false;
}

static void stray(struct etm_calls *calls)
{
	bool strayed = calls->strayed || calls->whole || calls->returns.nr;

	etm_calls__clear(calls);
	calls->strayed = strayed;
}

static void cut_to(struct etm_calls *calls, size_t depth)
{
	calls->returns.nr = depth;
	while (calls->marks.nr && etm_array__last(&calls->marks)->depth > depth)
		calls->marks.nr--;
}

/* The depth up to which frames are in doubt, or 0. */
static size_t doubted(const struct etm_calls *calls)
{
	return calls->doubts.nr ? *etm_array__last(&calls->doubts) : 0;
}

/* Whether each stack that is possible has the same address, @back frames from its end. */
static bool doubts_agree(const struct etm_calls *calls, size_t back)
{
	const u64 *returns = calls->returns.at;

	etm_array__for_each(&calls->doubts, depth) {
		if (*depth < back || returns[*depth - back] != returns[doubted(calls) - back])
			return false;
	}
	return true;
}

size_t etm_calls__certain(const struct etm_calls *calls)
{
	size_t hidden = doubted(calls);

	while (hidden && doubts_agree(calls, doubted(calls) - hidden + 1))
		hidden--;
	etm_array__for_each(&calls->marks, mark) {
		if (mark->kind == ETM_MARK_DIVERTED)
			hidden = max_t(size_t, hidden, mark->depth);
	}
	return calls->returns.nr - hidden;
}

static void forget_older_half(struct etm_calls *calls)
{
	size_t nr = min_t(size_t, etm_calls__certain(calls), ETM_CALLS_MAX_DEPTH / 2);

	memmove(calls->returns.at, calls->returns.at + calls->returns.nr - nr, nr * sizeof(u64));
	stray(calls);
	calls->returns.nr = nr;
}

int etm_calls__push(struct etm_calls *calls, u64 return_address)
{
	if (unlikely(calls->returns.nr == ETM_CALLS_MAX_DEPTH))
		forget_older_half(calls);
	return etm_array__add(&calls->returns, return_address);
}

/* The marks of the frame at @depth, newest first. No deeper frame has any. */
#define for_each_mark_at(calls, at_depth, mark)						\
	for (struct etm_mark *mark = etm_array__last(&(calls)->marks);			\
	     mark && mark->depth == (at_depth); mark = mark > (calls)->marks.at ? mark - 1 : NULL)

static bool is_signal(const struct etm_mark *mark)
{
	return mark->kind >= ETM_MARK_SIGNAL;
}

/* The mark that says that the newest return address is where a signal interrupted. */
static struct etm_mark *top_signal(struct etm_calls *calls)
{
	if (calls->returns.nr == doubted(calls))
		return NULL;

	for_each_mark_at(calls, calls->returns.nr, mark) {
		if (is_signal(mark))
			return mark;
	}
	return NULL;
}

/* The newest call is of something like setjmp(). */
static int note_save(struct etm_calls *calls)
{
	struct etm_mark new = { .kind = ETM_MARK_SAVING };

	/* A jump within a frame that has marks of its own is no such call. */
	if (calls->returns.nr == doubted(calls) ||
	    (calls->marks.nr && etm_array__last(&calls->marks)->depth == calls->returns.nr))
		return 0;

	new.depth = calls->returns.nr - 1;
	new.address = calls->returns.at[new.depth];
	for_each_mark_at(calls, new.depth, mark) {
		if (!is_signal(mark) && mark->address == new.address) {
			*mark = new;
			return 0;
		}
	}
	return etm_array__add(&calls->marks, new);
}

/* Keep the possible stacks whose newest frame returns to @target. False if none does. */
static bool settle_doubts(struct etm_calls *calls, u64 target)
{
	size_t nr = 0;

	etm_array__for_each(&calls->doubts, depth) {
		if (*depth && calls->returns.at[*depth - 1] == target)
			calls->doubts.at[nr++] = *depth - 1;
	}
	if (!nr)
		return false;

	cut_to(calls, calls->doubts.at[nr - 1]);
	calls->doubts.nr = nr > 1 ? nr : 0;
	return true;
}

/* Leave the newest frame, if it returns to @target. */
static bool leave(struct etm_calls *calls, u64 target)
{
	size_t nr = calls->returns.nr;

	if (nr == doubted(calls))
		return settle_doubts(calls, target);
	if (calls->returns.at[nr - 1] != target)
		return false;

	cut_to(calls, nr - 1);
	for_each_mark_at(calls, nr - 1, mark) {
		if (mark->kind == ETM_MARK_SAVING)
			mark->kind = ETM_MARK_JUST_SAVED;
		else if (mark->kind == ETM_MARK_JUST_SAVED)
			mark->kind = ETM_MARK_SAVED;
	}
	return true;
}

/* An exception lands in the innermost frame that has @target for its landing pad. */
static bool land_on_pad(struct etm_calls *calls, u64 target, struct etm_sites *sites)
{
	size_t depth = calls->returns.nr, first = depth - etm_calls__certain(calls);

	while (sites && depth-- > first) {
		u64 address = calls->returns.at[depth] - A64_INSN_SIZE;

		/* A signal's address is that of the instruction itself. */
		etm_array__for_each(&calls->marks, mark) {
			if (is_signal(mark) && mark->depth == depth + 1)
				address = mark->address;
		}
		if (sites->pad(sites, address) != target)
			continue;

		while (calls->returns.nr > depth)
			leave(calls, *etm_array__last(&calls->returns));
		return true;
	}
	return false;
}

/* Coroutines save their place and jump at once, to the same address on another stack. */
static bool is_yielding(const struct etm_calls *calls, const struct etm_mark *mark)
{
	return mark->kind == ETM_MARK_SAVING ||
	       (mark->kind == ETM_MARK_JUST_SAVED &&
		calls->returns.nr - mark->depth <= LONGJMP_CALLS);
}

/*
 * longjmp() lands in a frame that called setjmp() from just before @target. Recursion can
 * leave several, and then each is possible. So is any frame that was not seen.
 * Returns 1 if it has landed, 0 if not, or -ENOMEM.
 */
static int land_on_save(struct etm_calls *calls, u64 target)
{
	size_t floor = doubted(calls), nr = 0;
	bool in_doubt = calls->doubts.nr;
	u32 depths[MAX_DOUBTS];

	if (!calls->whole)
		return 0;

	etm_array__for_each(&calls->marks, mark) {
		if (mark->kind == ETM_MARK_DIVERTED)
			return 0;
		if (is_signal(mark) || mark->address != target)
			continue;
		if (is_yielding(calls, mark) || nr == MAX_DOUBTS)
			return 0;
		mark->kind = ETM_MARK_SAVED;
		depths[nr++] = mark->depth;
	}
	/* A frame that was called since the doubt arose lies on each of the possible stacks. */
	if (!nr || (in_doubt && depths[nr - 1] > floor && nr > 1))
		return 0;

	cut_to(calls, depths[nr - 1]);
	if (in_doubt && depths[nr - 1] > floor)
		return 1;

	/* A mark at the end of the deepest stack may have been made at the end of any. */
	if (depths[nr - 1] < floor)
		calls->doubts.nr = 0;
	for (size_t i = 0; i < nr; i++) {
		u32 *doubts;
		size_t at = etm_bisect(j, 0, calls->doubts.nr, calls->doubts.at[j] < depths[i]);

		if (at < calls->doubts.nr && calls->doubts.at[at] == depths[i])
			continue;
		if (etm_array__reserve(&calls->doubts, 1))
			return -ENOMEM;
		doubts = calls->doubts.at + at;
		memmove(doubts + 1, doubts, (calls->doubts.nr++ - at) * sizeof(*doubts));
		*doubts = depths[i];
	}
	if (calls->doubts.nr == 1)
		calls->doubts.nr = 0;
	return 1;
}

/* A branch to @target that is no ordinary return. */
static int jump(struct etm_calls *calls, u64 target, struct etm_sites *sites)
{
	int landed = land_on_save(calls, target) ?: land_on_pad(calls, target, sites);

	if (!landed)
		stray(calls);
	return min(landed, 0);
}

/* Whether the thread's own instruction raised the signal. */
static bool is_fault(const struct etm_mark *mark)
{
	return mark->exception != ETM_EXCEPTION_CALL && mark->exception != ETM_EXCEPTION_IRQ &&
	       mark->exception != ETM_EXCEPTION_FIQ;
}

static int follow_return(struct etm_calls *calls, u64 target, struct etm_sites *sites)
{
	const struct etm_mark *signal = top_signal(calls);

	/* The interrupted frame stays under the restorer, until that calls sigreturn. */
	if (signal && role_of(sites, target, ETM_TARGET) == ETM_ROLE_RESTORER)
		return 0;
	/* The handler of a fault sent the function on at another place, and that now returns. */
	if (signal && signal->kind == ETM_MARK_DIVERTED && is_fault(signal) &&
	    signal->address != target)
		cut_to(calls, signal->depth - 1);

	return leave(calls, target) ? 0 : jump(calls, target, sites);
}

/* A return or an indirect jump. */
static noinline int follow_exit(struct etm_calls *calls, const struct etm_branch *branch,
				enum etm_role role, struct etm_sites *sites)
{
	if (role == ETM_ROLE_SWITCH)
		return jump(calls, branch->to, sites);
	if (role == ETM_ROLE_UNWIND && land_on_pad(calls, branch->to, sites))
		return 0;
	if (branch->insn != ETM_INSN_IND_JUMP)
		return follow_return(calls, branch->to, sites);

	if (role == ETM_ROLE_UNWIND)
		stray(calls);
	/* A call through the PLT reaches setjmp() by a jump. */
	return role_of(sites, branch->to, ETM_TARGET) == ETM_ROLE_SAVE ? note_save(calls) : 0;
}

static int follow_call(struct etm_calls *calls, const struct etm_branch *branch,
		       struct etm_sites *sites)
{
	u64 next = branch->from + branch->size;

	/* A call to the next instruction only reads the program counter. */
	if (branch->to == next)
		return 0;

	if (unlikely(!calls->returns.nr) &&
	    role_of(sites, branch->from, ETM_SOURCE) == ETM_ROLE_ROOT) {
		etm_calls__clear(calls);
		calls->whole = true;
	}
	if (etm_calls__push(calls, next))
		return -ENOMEM;
	return role_of(sites, branch->to, ETM_TARGET) == ETM_ROLE_SAVE ? note_save(calls) : 0;
}

/* Whether a return to @target ends the newest frame, and concerns no mark or doubt. */
static bool is_plain_return(const struct etm_calls *calls, u64 target)
{
	size_t nr = calls->returns.nr;

	return nr > doubted(calls) && calls->returns.at[nr - 1] == target &&
	       (!calls->marks.nr || etm_array__last(&calls->marks)->depth + 1 < nr);
}

int etm_calls__follow(struct etm_calls *calls, const struct etm_branch *branches, size_t nr,
		      struct etm_sites *sites)
{
	for (const struct etm_branch *branch = branches; nr--; branch++) {
		enum etm_role role;
		int err = 0;

		if (branch->insn < ETM_INSN_CALL)
			continue;

		if (etm_insn__is_call(branch->insn)) {
			err = follow_call(calls, branch, sites);
		} else {
			role = role_of(sites, branch->from, ETM_SOURCE);
			if (!role && branch->insn == ETM_INSN_RETURN &&
			    is_plain_return(calls, branch->to))
				calls->returns.nr--;
			else
				err = follow_exit(calls, branch, role, sites);
		}
		if (err)
			return err;
	}
	return 0;
}

int etm_calls__signal(struct etm_calls *calls, u64 address, enum etm_exception exception)
{
	struct etm_mark mark = { address, 0, ETM_MARK_SIGNAL, exception };

	if (etm_calls__push(calls, address))
		return -ENOMEM;
	mark.depth = calls->returns.nr;
	return etm_array__add(&calls->marks, mark);
}

/*
 * If it resumes at another address, either a further handler runs first, or this one has
 * changed the context, and perhaps the stack with it. What comes next can tell.
 */
void etm_calls__sigreturn(struct etm_calls *calls, u64 address)
{
	struct etm_mark *signal = top_signal(calls);
	bool restarts, skips;

	if (!signal) {
		stray(calls);
		return;
	}

	restarts = signal->exception == ETM_EXCEPTION_CALL &&
		   address == signal->address - A64_INSN_SIZE;
	skips = is_fault(signal) && address == signal->address + A64_INSN_SIZE;
	if (address == signal->address || restarts || skips)
		cut_to(calls, signal->depth - 1);
	else
		signal->kind = ETM_MARK_DIVERTED;
}

#define copy_array(to, from) ({							\
	int __err = 0;								\
										\
	(to)->nr = 0;								\
	etm_array__for_each(from, __item)					\
		__err = __err ?: etm_array__add(to, *__item);			\
	__err;									\
})

int etm_calls__copy(struct etm_calls *to, const struct etm_calls *from)
{
	to->whole = from->whole;
	to->strayed = from->strayed;
	if (copy_array(&to->returns, &from->returns) || copy_array(&to->marks, &from->marks) ||
	    copy_array(&to->doubts, &from->doubts)) {
		etm_calls__clear(to);
		return -ENOMEM;
	}
	return 0;
}

void etm_calls__exit(struct etm_calls *calls)
{
	etm_array__free(&calls->returns);
	etm_array__free(&calls->marks);
	etm_array__free(&calls->doubts);
}
