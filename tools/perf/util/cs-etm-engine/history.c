// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/overflow.h>
#include <linux/zalloc.h>

#include "util/branch.h"
#include "util/callchain.h"
#include "history.h"

/* A thread can take any number of exceptions between two branches. */
#define MAX_RUNS_PER_STACK	(1 << 16)

/* How far back to look for a point that is behind its thread's kept call stack. */
#define MAX_RUNS_BEHIND		256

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

struct ip_callchain *cs_callchain__new(size_t size)
{
	struct ip_callchain *chain;

	/* One more for the mark that says whether the first is the kernel's. */
	return zalloc(struct_size(chain, ips, size + 1));
}

/* An entry has its target's privilege. Only a run's last branch can leave the run's. */
static void add_branches(struct cs_paths *paths, const struct cs_run *run, u32 end, u8 later_priv,
			 struct branch_stack *stack, size_t size)
{
	const struct etm_path *path = cs_run__path(run, paths);
	size_t nr = min_t(size_t, end - run->etm.first_branch, size - stack->nr);
	struct branch_entry *entries = stack->entries + stack->nr;
	u8 priv = privilege(run);

	if (!nr || paths->err)
		return;

	for (size_t i = 0; i < nr; i++) {
		const struct etm_branch *branch = &path->branches.at[end - 1 - i];

		entries[i] = (struct branch_entry){
			.from = branch->from,
			.to = branch->to,
			.flags = { .type = branch_types[branch->insn], .priv = priv },
		};
	}
	if (entries[0].flags.type == PERF_BR_ERET)
		entries[0].flags.priv = later_priv;
	stack->nr += nr;
}

/*
 * May the code have changed after @run, so that its addresses now mean something
 * else? If no timestamp says, then any system call may have been the one.
 */
static bool code_changed(const struct cs_recording *rec, const struct cs_run *run, u64 now)
{
	const struct cs_process *process = cs_threads__process(&rec->threads, run->tid, run->end.to);
	bool may_be_own = run->dated || run->etm.exception == ETM_EXCEPTION_CALL;
	struct cs_span since = { may_be_own ? run->end.from : run->end.to, now };
	const struct cs_change *changes;

	return process && cs_process__changes(process, since, &changes);
}

enum cs_link cs_history__branches(struct cs_history *history, const struct cs_point *point,
				  enum cs_scope scope, u64 now, struct branch_stack *stack,
				  size_t size)
{
	struct cs_paths *paths = history->paths;
	struct cs_run run = *point->run, earlier;

	stack->nr = 0;
	add_branches(paths, &run, point->branch, privilege(&run), stack, size);

	for (unsigned int i = 0; stack->nr < size && i < MAX_RUNS_PER_STACK; i++) {
		enum cs_link link = cs_link__previous(paths, scope, &run, &earlier);

		if (link > CS_LINK_VECTOR)
			return link;
		if (!earlier.etm.context.el && earlier.etm.how == ETM_END_EXCEPTION &&
		    code_changed(paths->rec, &earlier, now))
			return CS_LINK_CUT;

		if (link == CS_LINK_VECTOR) {
			struct branch_entry *entry = &stack->entries[stack->nr++];

			entry->from = earlier.etm.end;
			entry->to = run.etm.start;
			entry->flags = exception_type(earlier.etm.exception);
			entry->flags.priv = privilege(&run);
		}
		add_branches(paths, &earlier, earlier.etm.end_branch, privilege(&run), stack, size);
		run = earlier;
	}
	return stack->nr < size ? CS_LINK_CUT : CS_LINK_JOINED;
}

void cs_history__init(struct cs_history *history, struct cs_paths *paths)
{
	history->paths = paths;
	cs_hashmap__init(&history->frames);
}

static void frames__delete(struct cs_frames *frames)
{
	etm_calls__exit(&frames->calls);
	free(frames);
}

void cs_history__exit(struct cs_history *history)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(&history->frames, entry, bucket)
		frames__delete(entry->pvalue);
	hashmap__clear(&history->frames);
	for (size_t i = 0; i < ARRAY_SIZE(history->scratch); i++)
		etm_calls__exit(&history->scratch[i].calls);
	etm_array__free(&history->steps);
}

/* A thread has a user stack and a kernel stack. */
static long frames_key(pid_t tid, bool kernel)
{
	return 2L * tid + kernel;
}

void cs_history__forget(struct cs_history *history, pid_t tid)
{
	struct cs_frames *frames;

	for (int kernel = 0; kernel <= 1; kernel++) {
		if (hashmap__delete(&history->frames, frames_key(tid, kernel), NULL, &frames))
			frames__delete(frames);
	}
}

static struct cs_frames *kept_frames(struct cs_history *history, const struct cs_run *run)
{
	/* Each CPU has its own idle task, and its own threads of unknown ID. */
	long key = frames_key(run->tid > 0 ? run->tid : -2 - run->stream->cpu->nr,
			      run->etm.context.el);
	struct cs_frames *frames;

	if (hashmap__find(&history->frames, key, &frames))
		return frames;

	frames = zalloc(sizeof(*frames));
	if (frames && hashmap__add(&history->frames, key, frames))
		zfree(&frames);
	return frames;
}

static bool same_run(const struct cs_run *a, const struct cs_run *b)
{
	return a->stream == b->stream && a->period == b->period && a->index == b->index;
}

static bool is_behind(const struct cs_point *point, const struct cs_frames *frames)
{
	const struct cs_run *run = point->run, *kept = &frames->run;

	if (run->stream != kept->stream)
		return kept->stream && run->end.to < kept->start.from;
	return (etm_compare(run->period, kept->period) ?: etm_compare(run->index, kept->index) ?:
		etm_compare(point->branch, frames->branch)) < 0;
}

/* List the runs from @point back to the point of @frames, or to a cut, newest first. */
static int list_steps(struct cs_history *history, const struct cs_point *point,
		      struct cs_frames *frames, size_t max_steps)
{
	struct cs_run run = *point->run, earlier;
	enum cs_link link = CS_LINK_JOINED;
	u32 end = point->branch;

	history->steps.nr = 0;
	while (link <= CS_LINK_VECTOR && history->steps.nr < max_steps) {
		struct cs_step step = { run.stream, run.period, run.etm.first_branch, end, 0 };

		if (same_run(&run, &frames->run)) {
			step.first_branch = frames->branch;
			return etm_array__add(&history->steps, step);
		}

		link = cs_link__previous(history->paths, cs_run__scope(&run), &run, &earlier);
		if (link == CS_LINK_VECTOR)
			step.interrupted = earlier.etm.end;
		if (etm_array__add(&history->steps, step))
			return -ENOMEM;
		run = earlier;
		end = run.etm.end_branch;
	}

	etm_calls__clear(&frames->calls);
	frames->calls.whole = link == CS_LINK_ENTRY;
	frames->entry = run;
	return 0;
}

static int advance_frames(struct cs_history *history, const struct cs_point *point,
			  struct cs_frames *frames, size_t max_steps)
{
	int err = list_steps(history, point, frames, max_steps);

	for (size_t i = history->steps.nr; !err && i--;) {
		const struct cs_step *step = &history->steps.at[i];
		const struct cs_path *path;

		if (step->interrupted)
			err = etm_calls__push(&frames->calls, step->interrupted);
		if (err || step->first_branch == step->end_branch)
			continue;

		path = cs_paths__get(history->paths, step->stream, step->period);
		err = history->paths->err ?:
		      etm_calls__follow(&frames->calls, path->path.branches.at + step->first_branch,
					step->end_branch - step->first_branch);
	}
	frames->run = *point->run;
	frames->branch = point->branch;
	return err;
}

static int copy_frames(struct cs_frames *to, const struct cs_frames *from)
{
	struct etm_calls calls = to->calls;

	*to = *from;
	calls.whole = from->calls.whole;
	calls.returns.nr = 0;
	to->calls = calls;
	etm_array__for_each(&from->calls.returns, address) {
		if (etm_calls__push(&to->calls, *address))
			return -ENOMEM;
	}
	return 0;
}

/* The user or kernel stack at @point, whichever it is in. NULL if memory runs out. */
static const struct cs_frames *find_frames(struct cs_history *history,
					   const struct cs_point *point, bool onward)
{
	struct cs_frames *scratch = &history->scratch[!!point->run->etm.context.el];
	struct cs_frames *frames = scratch, *kept;
	size_t max_steps = SIZE_MAX;

	scratch->run.stream = NULL;
	/* An AUX sample's trace is gone once the sample is done. */
	if (!point->run->stream->memory) {
		kept = kept_frames(history, point->run);
		if (!kept)
			return NULL;

		if (is_behind(point, kept))
			max_steps = MAX_RUNS_BEHIND;
		else if (onward)
			frames = kept;
		else if (copy_frames(scratch, kept))
			return NULL;
	}
	return advance_frames(history, point, frames, max_steps) ? NULL : frames;
}

static void add_frames(struct ip_callchain *chain, size_t room, u64 context, u64 ip,
		       const struct cs_frames *frames)
{
	if (chain->nr + 2 > room)
		return;

	chain->ips[chain->nr++] = context;
	chain->ips[chain->nr++] = ip;
	for (size_t i = frames->calls.returns.nr; i && chain->nr < room; i--)
		chain->ips[chain->nr++] = frames->calls.returns.at[i - 1];
}

int cs_history__calls(struct cs_history *history, const struct cs_point *point,
		      enum cs_scope scope, bool onward, struct ip_callchain *chain, size_t size)
{
	const struct cs_frames *frames = find_frames(history, point, onward);
	struct cs_point user = *point;

	chain->nr = 0;
	if (frames && point->run->etm.context.el) {
		bool guest = cs_recording__is_guest(history->paths->rec, &point->run->etm.context);

		add_frames(chain, size + 1, guest ? PERF_CONTEXT_GUEST_KERNEL : PERF_CONTEXT_KERNEL,
			   point->ip, frames);
		/* User frames may follow only if no kernel frame is missing. */
		if (!frames->calls.whole || !(scope & CS_SCOPE_USER))
			return 0;

		user = (struct cs_point){ &frames->entry, frames->entry.etm.end_branch,
					  frames->entry.etm.end };
		frames = find_frames(history, &user, onward);
	}
	if (!frames)
		return history->paths->err ?: -ENOMEM;

	add_frames(chain, size + 1, PERF_CONTEXT_USER, user.ip, frames);
	return 0;
}
