// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/overflow.h>
#include <linux/zalloc.h>

#include "util/callchain.h"
#include "callchain.h"

/* How far back to look for a point that is behind its thread's kept call stack. */
#define MAX_RUNS_BEHIND		256

struct ip_callchain *cs_callchain__new(size_t size)
{
	struct ip_callchain *chain;

	/* One more for the mark that says whether the first is the kernel's. */
	return zalloc(struct_size(chain, ips, size + 1));
}

void cs_callchains__init(struct cs_callchains *chains, struct cs_cache *cache)
{
	chains->cache = cache;
	cs_sites__init(&chains->sites, cache);
	cs_hashmap__init(&chains->frames);
}

static void frames__delete(struct cs_frames *frames)
{
	etm_calls__exit(&frames->calls);
	free(frames);
}

void cs_callchains__exit(struct cs_callchains *chains)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(&chains->frames, entry, bucket)
		frames__delete(entry->pvalue);
	hashmap__clear(&chains->frames);
	for (size_t i = 0; i < ARRAY_SIZE(chains->scratch); i++)
		etm_calls__exit(&chains->scratch[i].calls);
	etm_array__free(&chains->steps);
	cs_sites__exit(&chains->sites);
}

/* A thread has a user stack and a kernel stack. */
static long frames_key(pid_t tid, bool kernel)
{
	return 2L * tid + kernel;
}

void cs_callchains__forget(struct cs_callchains *chains, pid_t tid)
{
	struct cs_frames *frames;

	for (int kernel = 0; kernel <= 1; kernel++) {
		if (hashmap__delete(&chains->frames, frames_key(tid, kernel), NULL, &frames))
			frames__delete(frames);
	}
}

static struct cs_frames *kept_frames(struct cs_callchains *chains, const struct cs_run *run)
{
	/* Each CPU has its own idle task, and its own threads of unknown ID. */
	long key = frames_key(run->tid > 0 ? run->tid : -2 - run->stream->cpu->nr,
			      run->etm.context.el);

	return cs_hashmap__findnew(&chains->frames, key, sizeof(struct cs_frames));
}

static bool same_run(const struct cs_run *a, const struct cs_run *b)
{
	return a->stream == b->stream && a->chunk == b->chunk && a->index == b->index;
}

static bool is_behind(const struct cs_point *point, const struct cs_frames *frames)
{
	const struct cs_run *run = point->run, *kept = &frames->run;

	if (run->stream != kept->stream)
		return kept->stream && run->when.end.to < kept->when.start.from;
	return (etm_compare(run->chunk, kept->chunk) ?: etm_compare(run->index, kept->index) ?:
		etm_compare(point->branch, frames->branch)) < 0;
}

/* Whether the process of @run may have called exec since @earlier. */
static bool may_follow_exec(const struct cs_recording *rec, const struct cs_run *earlier,
			    const struct cs_run *run)
{
	const struct cs_process *process = cs_threads__process(&rec->threads, run->tid,
							       run->when.start.to);

	return !process || cs_process__renewed(process, run->when.start.to) >= earlier->when.end.from;
}

/*
 * The kernel resumed the thread of @earlier at another address, the start of @run. That
 * ends a history of branches, but the stack can still be there. Returns why it may not be.
 */
static enum cs_reason explain_detour(struct cs_callchains *chains, const struct cs_run *earlier,
				     const struct cs_run *run, struct cs_step *step)
{
	bool system_call = earlier->etm.exception == ETM_EXCEPTION_CALL;
	u64 left = earlier->etm.end, resumed = run->etm.start;
	enum etm_role from = ETM_ROLE_NONE, to;

	/* After a uprobe's breakpoint, the kernel can execute a call or a return by itself. */
	if (earlier->etm.how != ETM_END_EXCEPTION || earlier->etm.context.el ||
	    earlier->etm.exception == ETM_EXCEPTION_INST_DEBUG)
		return CS_REASON_ELSEWHERE;

	if (system_call)
		from = cs_sites__role(&chains->sites, earlier, left - A64_INSN_SIZE, ETM_SOURCE);
	if (from == ETM_ROLE_SIGRETURN) {
		step->entry = CS_STEP_SIGRETURN;
		step->address = resumed;
		return CS_REASON_NONE;
	}

	/* The code shows an exec even if the trace's clock is a little off. */
	to = cs_sites__role(&chains->sites, run, resumed, ETM_TARGET);
	if (to == ETM_ROLE_START || may_follow_exec(chains->cache->rec, earlier, run))
		return CS_REASON_FIRST_RUN;
	if (from == ETM_ROLE_UNKNOWN)
		return CS_REASON_ELSEWHERE;
	/* A system call or a restartable sequence is restarted. */
	if ((system_call && resumed == left - A64_INSN_SIZE) || to == ETM_ROLE_ABORT)
		return CS_REASON_NONE;
	/* A debugger can move a thread anywhere. */
	if (to == ETM_ROLE_UNKNOWN || to == ETM_ROLE_INSIDE)
		return CS_REASON_ELSEWHERE;

	step->entry = CS_STEP_SIGNAL;
	step->exception = earlier->etm.exception;
	step->address = left;
	return CS_REASON_NONE;
}

/* List the runs from @point back to the point of @frames, or to a cut, newest first. */
static int list_steps(struct cs_callchains *chains, const struct cs_point *point,
		      struct cs_frames *frames, size_t max_steps)
{
	struct cs_run run = *point->run;
	struct cs_link link = {};
	u32 end = point->branch;

	chains->steps.nr = 0;
	while (!link.cut && chains->steps.nr < max_steps) {
		struct cs_step step = {
			.stream = run.stream,
			.chunk = run.chunk,
			.first_branch = run.etm.first_branch,
			.end_branch = end,
			.scope = cs_run__site_scope(&run),
		};

		if (same_run(&run, &frames->run)) {
			step.first_branch = frames->branch;
			return etm_array__add(&chains->steps, step);
		}

		cs_link__find(&link, chains->cache, cs_run__scope(&run), &run);
		if (link.cut == CS_REASON_ELSEWHERE) {
			link.cut = explain_detour(chains, &link.earlier, &run, &step);
		} else if (!link.cut && link.vector) {
			step.entry = CS_STEP_EXCEPTION;
			step.address = link.earlier.etm.end;
		}
		if (etm_array__add(&chains->steps, step))
			return -ENOMEM;
		run = link.earlier;
		end = run.etm.end_branch;
	}

	etm_calls__clear(&frames->calls);
	frames->calls.whole = link.cut == CS_REASON_USER_ENTRY;
	frames->entry = run;
	frames->cut = link.cut ?: CS_REASON_TOO_FAR;
	return 0;
}

static int take_step(struct cs_callchains *chains, const struct cs_step *step,
		     struct etm_calls *calls)
{
	const struct cs_path *path;
	struct etm_sites *sites;
	int err = 0;

	if (step->entry == CS_STEP_EXCEPTION)
		err = etm_calls__push(calls, step->address);
	else if (step->entry == CS_STEP_SIGNAL)
		err = etm_calls__signal(calls, step->address, step->exception);
	else if (step->entry == CS_STEP_SIGRETURN)
		etm_calls__sigreturn(calls, step->address);
	if (err || step->first_branch == step->end_branch)
		return err;

	sites = cs_sites__of(&chains->sites, &step->scope);
	path = cs_cache__get(chains->cache, step->stream, step->chunk);
	return chains->cache->err ?:
	       etm_calls__follow(calls, path->path.branches.at + step->first_branch,
				 step->end_branch - step->first_branch, sites);
}

static int advance_frames(struct cs_callchains *chains, const struct cs_point *point,
			  struct cs_frames *frames, size_t max_steps)
{
	int err = list_steps(chains, point, frames, max_steps);

	for (size_t i = chains->steps.nr; !err && i--;)
		err = take_step(chains, &chains->steps.at[i], &frames->calls);
	frames->run = *point->run;
	frames->branch = point->branch;
	return err;
}

static int copy_frames(struct cs_frames *to, const struct cs_frames *from)
{
	struct etm_calls calls = to->calls;

	*to = *from;
	to->calls = calls;
	return etm_calls__copy(&to->calls, &from->calls);
}

/* The user or kernel stack at @point, whichever it is in. NULL if memory runs out. */
static const struct cs_frames *find_frames(struct cs_callchains *chains,
					   const struct cs_point *point, bool onward)
{
	struct cs_frames *scratch = &chains->scratch[!!point->run->etm.context.el];
	struct cs_frames *frames = scratch, *kept;
	size_t max_steps = SIZE_MAX;

	/* An AUX sample's trace is gone once the sample is done. */
	if (point->run->stream->memory) {
		scratch->run.stream = NULL;
		return advance_frames(chains, point, scratch, max_steps) ? NULL : scratch;
	}

	kept = kept_frames(chains, point->run);
	if (!kept)
		return NULL;

	if (is_behind(point, kept)) {
		max_steps = MAX_RUNS_BEHIND;
		/* Each branch of a run can be asked about in turn. */
		if (!same_run(point->run, &scratch->run) || point->branch < scratch->branch)
			scratch->run.stream = NULL;
	} else if (onward) {
		frames = kept;
	} else if (copy_frames(scratch, kept)) {
		return NULL;
	}
	return advance_frames(chains, point, frames, max_steps) ? NULL : frames;
}

/* The stacks that make up a chain. Either can be absent. */
struct stacks {
	const struct cs_frames *kernel, *user;
	u64 user_ip;
};

static int find_stacks(struct cs_callchains *chains, const struct cs_point *point,
		       enum cs_scope scope, bool onward, struct stacks *stacks)
{
	const struct cs_frames *frames = find_frames(chains, point, onward);
	struct cs_point user = *point;

	*stacks = (struct stacks){};
	if (frames && point->run->etm.context.el) {
		stacks->kernel = frames;
		/* User frames may follow only if no kernel frame is missing. */
		if (!frames->calls.whole || !(scope & CS_SCOPE_USER))
			return 0;

		user = (struct cs_point){ &frames->entry, frames->entry.etm.end_branch,
					  frames->entry.etm.end };
		frames = find_frames(chains, &user, onward);
	}
	stacks->user = frames;
	stacks->user_ip = user.ip;
	return frames ? 0 : chains->cache->err ?: -ENOMEM;
}

static void add_frames(struct ip_callchain *chain, size_t room, u64 context, u64 ip,
		       const struct etm_calls *calls)
{
	size_t certain = etm_calls__certain(calls);

	if (chain->nr + 2 > room)
		return;

	chain->ips[chain->nr++] = context;
	chain->ips[chain->nr++] = ip;
	for (size_t i = 1; i <= certain && chain->nr < room; i++)
		chain->ips[chain->nr++] = calls->returns.at[calls->returns.nr - i];
}

static enum cs_chain_end end_of(const struct cs_frames *frames)
{
	const struct etm_calls *calls = &frames->calls;

	if (!frames->run.etm.context.el &&
	    (calls->strayed || etm_calls__certain(calls) < calls->returns.nr))
		return CS_CHAIN_JUMPED;
	if (calls->whole)
		return CS_CHAIN_COMPLETE;

	switch (frames->cut) {
	case CS_REASON_FIRST_RUN:
	case CS_REASON_USER_ENTRY:
	case CS_REASON_OUT_OF_SCOPE:
		return CS_CHAIN_COMPLETE;
	case CS_REASON_ELSEWHERE:
		return CS_CHAIN_JUMPED;
	case CS_REASON_LOST_TRACE:
		return CS_CHAIN_LOST;
	default:
		return CS_CHAIN_GAP;
	}
}

int cs_callchains__collect(struct cs_callchains *chains, const struct cs_point *point,
			   enum cs_scope scope, bool onward, struct ip_callchain *chain, size_t size)
{
	bool guest = cs_recording__is_guest(chains->cache->rec, &point->run->etm.context);
	struct stacks stacks;
	int err = find_stacks(chains, point, scope, onward, &stacks);

	chain->nr = 0;
	if (err)
		return err;

	if (stacks.kernel)
		add_frames(chain, size + 1, guest ? PERF_CONTEXT_GUEST_KERNEL : PERF_CONTEXT_KERNEL,
			   point->ip, &stacks.kernel->calls);
	if (stacks.user)
		add_frames(chain, size + 1, PERF_CONTEXT_USER, stacks.user_ip, &stacks.user->calls);
	chains->end = chain->nr > size ? CS_CHAIN_COMPLETE : end_of(stacks.user ?: stacks.kernel);
	return 0;
}

int cs_callchains__depth(struct cs_callchains *chains, const struct cs_point *point, size_t *depth)
{
	struct stacks stacks;
	int err = find_stacks(chains, point, chains->cache->rec->scope, true, &stacks);

	*depth = 0;
	if (!err && stacks.kernel)
		*depth += etm_calls__certain(&stacks.kernel->calls) + !!stacks.user;
	if (!err && stacks.user)
		*depth += etm_calls__certain(&stacks.user->calls);
	return err;
}
