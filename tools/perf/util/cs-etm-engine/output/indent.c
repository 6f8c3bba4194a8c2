// SPDX-License-Identifier: GPL-2.0
#include "util/event.h"
#include "util/machine.h"
#include "util/session.h"
#include "util/thread-stack.h"
#include "util/thread.h"
#include "indent.h"

static int tell_stack(struct thread *thread, int cpu, u32 flags, u64 from, u64 to)
{
	return thread_stack__event(thread, cpu, flags, from, to, /*insn_len=*/0, /*trace_nr=*/1,
				   /*callstack=*/true, /*br_stack_sz=*/0, /*mispred_all=*/false);
}

/* Only the depth is ever read, so each frame has its own number for a return address. */
static int set_depth(struct thread *thread, int cpu, size_t depth)
{
	size_t now = thread_stack__depth(thread, cpu);
	int err = tell_stack(thread, cpu, now > depth ? PERF_IP_FLAG_RETURN : 0, ~0ULL, depth + 1);

	while (!err && now++ < depth)
		err = tell_stack(thread, cpu, PERF_IP_FLAG_CALL, now, ~0ULL);
	return err;
}

/* An ERET to user space ends its run, and leads to the stack of the next. */
static int depth_at(struct cs_callchains *chains, const struct cs_point *point, size_t *depth)
{
	const struct cs_run *run = point->run;
	struct cs_run next = *run;

	if (run->etm.context.el && point->branch == run->etm.end_branch &&
	    point->branch > run->etm.first_branch && cs_run__next(&next, chains->cache) &&
	    !next.etm.context.el && cs_link__seam(chains->cache, run, &next) == CS_SEAM_FLOWS)
		return cs_callchains__depth(chains, &(struct cs_point){
			&next, next.etm.first_branch, next.etm.start }, depth);
	return cs_callchains__depth(chains, point, depth);
}

int __cs_indent__set(struct cs_emitter *emitter, const struct cs_origin *origin,
		     const struct cs_run *run, u32 branch)
{
	struct thread *thread;
	size_t depth;
	int err;

	thread = machine__findnew_thread(&emitter->rec->session->machines.host, origin->pid,
					 origin->run->tid);
	if (!thread)
		return -ENOMEM;

	err = depth_at(&emitter->chains, &(struct cs_point){ run, branch, 0 }, &depth) ?:
	      set_depth(thread, origin->run->stream->cpu->nr, depth);
	thread__put(thread);
	return err;
}
