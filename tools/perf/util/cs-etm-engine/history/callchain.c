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

/* List the runs from @point back to the point of @frames, or to a cut, newest first. */
static int list_steps(struct cs_callchains *chains, const struct cs_point *point,
		      struct cs_frames *frames, size_t max_steps)
{
	struct cs_run run = *point->run;
	struct cs_link link = {};
	u32 end = point->branch;

	chains->steps.nr = 0;
	while (!link.cut && chains->steps.nr < max_steps) {
		struct cs_step step = { run.stream, run.chunk, run.etm.first_branch, end, 0 };

		if (same_run(&run, &frames->run)) {
			step.first_branch = frames->branch;
			return etm_array__add(&chains->steps, step);
		}

		cs_link__find(&link, chains->cache, cs_run__scope(&run), &run);
		if (!link.cut && link.vector)
			step.interrupted = link.earlier.etm.end;
		if (etm_array__add(&chains->steps, step))
			return -ENOMEM;
		run = link.earlier;
		end = run.etm.end_branch;
	}

	etm_calls__clear(&frames->calls);
	frames->calls.whole = link.cut == CS_REASON_USER_ENTRY;
	frames->entry = run;
	return 0;
}

static int advance_frames(struct cs_callchains *chains, const struct cs_point *point,
			  struct cs_frames *frames, size_t max_steps)
{
	int err = list_steps(chains, point, frames, max_steps);

	for (size_t i = chains->steps.nr; !err && i--;) {
		const struct cs_step *step = &chains->steps.at[i];
		const struct cs_path *path;

		if (step->interrupted)
			err = etm_calls__push(&frames->calls, step->interrupted);
		if (err || step->first_branch == step->end_branch)
			continue;

		path = cs_cache__get(chains->cache, step->stream, step->chunk);
		err = chains->cache->err ?:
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
static const struct cs_frames *find_frames(struct cs_callchains *chains,
					   const struct cs_point *point, bool onward)
{
	struct cs_frames *scratch = &chains->scratch[!!point->run->etm.context.el];
	struct cs_frames *frames = scratch, *kept;
	size_t max_steps = SIZE_MAX;

	scratch->run.stream = NULL;
	/* An AUX sample's trace is gone once the sample is done. */
	if (!point->run->stream->memory) {
		kept = kept_frames(chains, point->run);
		if (!kept)
			return NULL;

		if (is_behind(point, kept))
			max_steps = MAX_RUNS_BEHIND;
		else if (onward)
			frames = kept;
		else if (copy_frames(scratch, kept))
			return NULL;
	}
	return advance_frames(chains, point, frames, max_steps) ? NULL : frames;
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

int cs_callchains__collect(struct cs_callchains *chains, const struct cs_point *point,
			   enum cs_scope scope, bool onward, struct ip_callchain *chain, size_t size)
{
	const struct cs_frames *frames = find_frames(chains, point, onward);
	struct cs_point user = *point;

	chain->nr = 0;
	if (frames && point->run->etm.context.el) {
		bool guest = cs_recording__is_guest(chains->cache->rec, &point->run->etm.context);

		add_frames(chain, size + 1, guest ? PERF_CONTEXT_GUEST_KERNEL : PERF_CONTEXT_KERNEL,
			   point->ip, frames);
		/* User frames may follow only if no kernel frame is missing. */
		if (!frames->calls.whole || !(scope & CS_SCOPE_USER))
			return 0;

		user = (struct cs_point){ &frames->entry, frames->entry.etm.end_branch,
					  frames->entry.etm.end };
		frames = find_frames(chains, &user, onward);
	}
	if (!frames)
		return chains->cache->err ?: -ENOMEM;

	add_frames(chain, size + 1, PERF_CONTEXT_USER, user.ip, frames);
	return 0;
}
