// SPDX-License-Identifier: GPL-2.0
/*
 * Streams are counted one after another, though a thread moves between them. So the
 * range that ends a run is counted at once, as if it ended there. A run that turns
 * out to go on from it takes that count back, and counts the longer range.
 */
#include <linux/kernel.h>
#include <linux/string.h>

#include "ui/progress.h"
#include "util/cs-etm-engine/history/link.h"
#include "util/sample.h"
#include "util/session.h"
#include "counter.h"

/* Exceptions nest only a few deep, but each preempted thread leaves a range behind. */
#define MAX_SUSPENDED	64

static int count_excerpt(void *data, struct cs_stream *stream, size_t nr_chunks);

/* A cs_digest_t. Returns the first branch that it has not counted, those that open a run aside. */
static size_t count_ahead(void *data, unsigned int thread, struct cs_stream *stream, size_t chunk,
			  const struct etm_path *path)
{
	struct cs_counter *counter = data;
	const struct cs_recording *rec = counter->cache->rec;
	struct cs_dates dates;
	struct cs_run run;
	size_t done = 0;

	if (cs_time_window__share(&counter->window, stream, chunk) != CS_SHARE_ALL)
		return 0;

	cs_dates__init(&dates, &rec->clock, &stream->chunks.at[chunk], path);
	for (size_t i = 0; i < path->runs.nr && done >= path->runs.at[i].first_branch; i++) {
		cs_run__init(&run, rec, stream, &dates, i);
		done = cs_edges__count(&counter->edges, thread, &run, path->branches.at,
				       run.etm.first_branch + 1);
	}
	return done;
}

int cs_counter__start(struct cs_counter *counter, struct cs_cache *cache)
{
	if (counter->window.nr_times && cache->rec->clock.kind != CS_CLOCK_PERF) {
		pr_err(CS_PREFIX "--time needs trace whose timestamps give perf's time, and this has none.\n");
		return -EINVAL;
	}

	counter->cache = cache;
	cache->code.need_kernel = true;
	cache->code.tail = 0;
	cs_time_window__init(&counter->window, cache);
	cs_binaries__init(&counter->binaries, &cache->code);
	cs_excerpts__init(&counter->excerpts, cache->rec, count_excerpt, counter);
	etm_array__for_each(&cache->rec->cpus, cpu)
		counter->buffered |= !!(*cpu)->stream.chunks.nr;
	return cs_edges__init(&counter->edges, &counter->binaries);
}

void cs_counter__exit(struct cs_counter *counter)
{
	cs_time_window__exit(&counter->window);
	cs_edges__exit(&counter->edges);
	cs_excerpts__exit(&counter->excerpts);
	etm_array__free(&counter->suspended);
	cs_binaries__exit(&counter->binaries);
}

static int failure(const struct cs_counter *counter)
{
	return counter->err ?: counter->edges.err ?: counter->binaries.err ?: counter->cache->err;
}

static bool in_time(struct cs_counter *counter, const struct cs_run *run, u32 insn)
{
	return cs_time_window__holds(&counter->window, run, insn);
}

static bool is_empty(const struct cs_run *run)
{
	return run->etm.end_insn == run->etm.first_insn;
}

/* The range of user code that @run goes on with. Its start is 0 if there is none. */
static struct cs_open_range find_open_range(struct cs_counter *counter, const struct cs_run *run)
{
	struct cs_open_range open = {};
	struct cs_run later = *run;
	struct cs_link link;
	const struct cs_run *earlier = &link.earlier;

	for (;; later = *earlier) {
		const struct etm_branch *branch = NULL;
		const struct etm_path *path;

		cs_link__find(&link, counter->cache, CS_SCOPE_USER, &later);
		if (link.cut || link.vector || (run->stream->memory && earlier->stream != run->stream))
			return open;
		if (is_empty(earlier))
			continue;

		path = cs_run__path(earlier, counter->cache);
		if (counter->cache->err)
			return open;
		if (earlier->etm.end_branch > earlier->etm.first_branch)
			branch = &path->branches.at[earlier->etm.end_branch - 1];
		if (branch && branch->insns == earlier->etm.end_insn)
			return open;

		open.start = branch ? branch->to : earlier->etm.start;
		if (!open.last) {
			open.last = earlier->etm.last;
			open.counted = in_time(counter, earlier, earlier->etm.end_insn);
		}
		if (branch)
			return open;
	}
}

/*
 * Count @run, which goes on from @open. Returns the range that it leaves open.
 * The edges inside it that end before the branch @done have been counted.
 */
static struct cs_open_range count_run(struct cs_counter *counter, const struct cs_run *run,
				      struct cs_open_range open, size_t done)
{
	enum cs_share share = cs_time_window__share(&counter->window, run->stream, run->chunk);
	const struct etm_path *path = cs_run__path(run, counter->cache);
	u64 start = open.start ?: run->etm.start;
	u32 insns = run->etm.first_insn;

	if (is_empty(run) || counter->cache->err)
		return open;
	if (open.start && open.counted)
		cs_edges__add(&counter->edges, run, open.start, open.last, NULL, -1);

	for (u32 i = run->etm.first_branch; i < run->etm.end_branch; i++) {
		const struct etm_branch *branch = &path->branches.at[i];

		if (in_time(counter, run, branch->insns))
			cs_edges__add(&counter->edges, run, start, branch->from, branch, 1);
		else
			counter->untimely = true;

		if (share == CS_SHARE_ALL)
			cs_edges__count(&counter->edges, /*thread=*/0, run, path->branches.at,
					max_t(size_t, i + 1, done));
		if (share != CS_SHARE_SOME) {
			i = run->etm.end_branch - 1;
			branch = &path->branches.at[i];
		}
		start = branch->to;
		insns = branch->insns;
	}
	if (insns == run->etm.end_insn)
		return (struct cs_open_range){};

	open = (struct cs_open_range){ start, run->etm.last, run->etm.end, run->tid,
				       in_time(counter, run, run->etm.end_insn) };
	if (open.counted) {
		cs_edges__add(&counter->edges, run, start, open.last, NULL, 1);
		counter->err = counter->err ?: cs_time_window__leave_open(&counter->window, run);
	}
	return open;
}

/* A handler runs between two parts of a range of the kernel's, as between a call and its return. */
static struct cs_open_range resume(struct cs_counter *counter, const struct cs_run *run)
{
	for (size_t i = counter->suspended.nr; i--;) {
		struct cs_open_range *at = &counter->suspended.at[i], open = *at;

		if (open.tid == run->tid && open.next == run->etm.start) {
			memmove(at, at + 1, (--counter->suspended.nr - i) * sizeof(*at));
			return open;
		}
	}
	return (struct cs_open_range){};
}

static void suspend(struct cs_counter *counter, struct cs_open_range open)
{
	if (counter->suspended.nr == MAX_SUSPENDED)
		memmove(counter->suspended.at, counter->suspended.at + 1,
			--counter->suspended.nr * sizeof(open));
	if (etm_array__add(&counter->suspended, open))
		counter->err = -ENOMEM;
}

static bool ends_with_eret(struct cs_counter *counter, const struct cs_run *run)
{
	const struct etm_path *path = cs_run__path(run, counter->cache);

	return !counter->cache->err && run->etm.end_branch > run->etm.first_branch &&
	       path->branches.at[run->etm.end_branch - 1].insn == ETM_INSN_ERET;
}

static void count_gap(struct cs_counter *counter, const struct cs_run *run)
{
	enum cs_reason reason = cs_reason__of_end(run->etm.how);

	/* Trace that is kept in part starts and ends in the middle by design. */
	if (reason == CS_REASON_LOST_TRACE && (counter->cache->rec->snapshot || run->stream->memory))
		return;
	if (cs_reason__gap(reason) && in_time(counter, run, run->etm.end_insn))
		cs_edges__binary(&counter->edges, run, run->etm.end)->gaps[reason]++;
}

static void count_chunks(struct cs_counter *counter, struct cs_stream *stream, size_t first,
			 size_t end, struct ui_progress *progress)
{
	struct cs_cache *cache = counter->cache;
	struct cs_run run, before = {};
	struct cs_open_range open = {};
	bool returned = false;

	for (size_t chunk = first; chunk < end && !failure(counter) && !session_done(); chunk++) {
		size_t done = cs_ahead__reach(&cache->ahead, stream, chunk);

		for (size_t i = 0; cs_run__load(&run, cache, stream, chunk, i); i++, before = run) {
			enum cs_seam seam = before.stream ? cs_link__seam(cache, &before, &run) :
							    CS_SEAM_BREAK;

			if (seam == CS_SEAM_BREAK)
				counter->suspended.nr = 0;
			if (seam == CS_SEAM_VECTOR && before.etm.context.el && open.start)
				suspend(counter, open);

			if (!run.etm.context.el && !is_empty(&run))
				open = find_open_range(counter, &run);
			else if (!run.etm.context.el || seam != CS_SEAM_FLOWS)
				open = (struct cs_open_range){};
			else if (returned)
				open = resume(counter, &run);

			cs_edges__next_run(&counter->edges);
			open = count_run(counter, &run, open, done);
			count_gap(counter, &run);
			returned = ends_with_eret(counter, &run);
		}
		if (progress)
			ui_progress__update(progress, 1);
	}
}

static void count_stream(struct cs_counter *counter, struct cs_stream *stream,
			 struct ui_progress *progress)
{
	for (size_t first = 0, end; first < stream->chunks.nr; first = end + 1) {
		for (end = first; end < stream->chunks.nr &&
				  cs_time_window__is_near(&counter->window, stream, end);)
			end++;
		count_chunks(counter, stream, first, end, progress);
		if (end < stream->chunks.nr) {
			counter->untimely = true;
			ui_progress__update(progress, 1);
		}
	}
}

static int count_excerpt(void *data, struct cs_stream *stream, size_t nr_chunks)
{
	struct cs_counter *counter = data;

	count_chunks(counter, stream, 0, nr_chunks, NULL);
	cs_cache__forget(counter->cache, stream);
	return failure(counter);
}

int cs_counter__sample(struct cs_counter *counter, const struct perf_sample *sample)
{
	if (!sample->aux_sample.size || counter->buffered)
		return 0;
	return cs_excerpts__add(&counter->excerpts, sample);
}

static int add_pair(struct cs_pairs *pairs, u64 first, u64 last, u64 count)
{
	return etm_array__add(&pairs->list, (struct cs_pair){ first, last, count });
}

/* Some cores, such as Neoverse N1, trace a jump to the next instruction as not taken. */
static bool jumps_to_next(const struct cs_binary *binary, u64 offset)
{
	s32 distance = 0;
	enum etm_insn insn;
	__le32 opcode;

	if (cs_file__read(binary->file, offset, &opcode, sizeof(opcode)) != sizeof(opcode))
		return false;
	insn = a64__classify(le32_to_cpu(opcode), &distance);
	return (insn == ETM_INSN_JUMP || insn == ETM_INSN_CALL) && distance == 1;
}

static int hand_out(const struct cs_edge *edge)
{
	struct cs_binary *binary = edge->binary, *target = edge->target;
	u64 start = edge->start, count = edge->count;

	binary->taken += target ? count : 0;
	if (target && target != binary && target->file &&
	    add_pair(&target->branches, CS_OUTSIDE, edge->to, count))
		return -ENOMEM;
	if (!binary->file)
		return 0;

	for (u64 at = start; at + !!target <= edge->last; at += A64_INSN_SIZE) {
		if (!jumps_to_next(binary, at))
			continue;
		if (add_pair(&binary->ranges, start, at, count) ||
		    add_pair(&binary->branches, at, at + A64_INSN_SIZE, count))
			return -ENOMEM;
		binary->taken += count;
		start = at + A64_INSN_SIZE;
	}
	if (start <= edge->last && add_pair(&binary->ranges, start, edge->last, count))
		return -ENOMEM;
	return target ? add_pair(&binary->branches, edge->last,
				 target == binary ? edge->to : CS_OUTSIDE, count) : 0;
}

static int compare_pairs(const void *left, const void *right)
{
	const struct cs_pair *a = left, *b = right;

	return etm_compare(a->first, b->first) ?: etm_compare(a->last, b->last);
}

static void merge(struct cs_pairs *pairs)
{
	size_t nr = 0;

	etm_array__sort(&pairs->list, compare_pairs);
	etm_array__for_each(&pairs->list, pair) {
		if (nr && !compare_pairs(pair, &pairs->list.at[nr - 1]))
			pairs->list.at[nr - 1].count += pair->count;
		else
			pairs->list.at[nr++] = *pair;
	}
	pairs->list.nr = nr;
}

int cs_counter__finish(struct cs_counter *counter)
{
	const struct cs_recording *rec = counter->cache->rec;
	struct cs_ahead *ahead = &counter->cache->ahead;
	struct hashmap_entry *entry;
	struct ui_progress progress;
	size_t bucket, total = 0;

	etm_array__for_each(&rec->cpus, cpu)
		total += (*cpu)->stream.chunks.nr;
	ui_progress__init(&progress, total ?: 1, "Counting branches...");
	cs_ahead__stop(ahead);
	ahead->digest = count_ahead;
	ahead->data = counter;
	etm_array__for_each(&rec->cpus, cpu)
		count_stream(counter, &(*cpu)->stream, &progress);
	counter->err = counter->err ?: cs_time_window__close(&counter->window);
	etm_array__for_each(&counter->window.later, place)
		count_chunks(counter, place->stream, place->chunk, place->chunk + 1, NULL);
	cs_ahead__stop(ahead);
	ui_progress__finish();
	counter->err = counter->err ?: cs_excerpts__flush(&counter->excerpts);

	cs_edges__gather(&counter->edges);
	hashmap__for_each_entry(&counter->edges.all, entry, bucket) {
		const struct cs_edge *edge = entry->pvalue;

		if (edge->count > 0)
			counter->err = counter->err ?: hand_out(edge);
	}
	etm_array__for_each(&counter->binaries.list, binary) {
		merge(&(*binary)->ranges);
		merge(&(*binary)->branches);
	}
	return failure(counter);
}
