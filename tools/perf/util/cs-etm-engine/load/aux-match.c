// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/auxtrace.h"
#include "util/cs-etm-engine/recording/recording.h"
#include "aux-match.h"
#include "repeats.h"
#include "sideband.h"

/* The sink filled up or wrapped, and the unit's output went nowhere for a while. */
#define AUX_LOSSY	(PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL | PERF_AUX_FLAG_COLLISION)

/* Less than this between two AUX records is alignment, and not worth a look. */
#define MIN_UNRECORDED	64

/* The records of one AUX buffer, each kind in order of offset. */
struct queue {
	int id;
	const struct cs_buffer *buffers;
	size_t nr_buffers;
	const struct cs_aux *aux;
	size_t nr_aux;
};

static int compare_buffers(const void *left, const void *right)
{
	const struct cs_buffer *a = left, *b = right;

	return etm_compare(a->queue, b->queue) ?: etm_compare(a->offset, b->offset) ?:
	       etm_compare(a->size, b->size);
}

static int compare_aux(const void *left, const void *right)
{
	const struct cs_aux *a = left, *b = right;

	return etm_compare(a->queue, b->queue) ?: etm_compare(a->offset, b->offset) ?:
	       etm_compare(a->time, b->time);
}

static int compare_segments(const void *left, const void *right)
{
	const struct cs_segment *a = left, *b = right;

	return etm_compare(a->order, b->order) ?: etm_compare(a->cpu, b->cpu) ?:
	       etm_compare(a->file_offset, b->file_offset) ?: etm_compare(a->size, b->size);
}

/* perf pads its copy, and the padding has the offsets of the next copy's first bytes. */
static u64 buffer_end(const struct queue *queue, size_t at)
{
	u64 end = queue->buffers[at].offset + queue->buffers[at].size;

	if (at + 1 < queue->nr_buffers &&
	    end - queue->buffers[at + 1].offset < PERF_AUXTRACE_RECORD_ALIGNMENT)
		return queue->buffers[at + 1].offset;
	return end;
}

/*
 * Add the parts of the offsets [@from, @to) that are in the file, each like @like.
 * Parts that are not count as lost only if the kernel @wrote them.
 */
static int add_range(struct cs_segments *segments, const struct queue *queue, u64 from, u64 to,
		     struct cs_segment like, bool wrote)
{
	size_t first = segments->list.nr;
	u64 at = from, done = from;

	while (at < to) {
		size_t next = etm_bisect(i, 0, queue->nr_buffers, queue->buffers[i].offset <= at);
		u64 end = next ? min(buffer_end(queue, next - 1), to) : 0;
		struct cs_segment segment = like;

		if (end <= at) {
			at = next < queue->nr_buffers ? queue->buffers[next].offset : to;
			continue;
		}

		/* Start at a frame, unless one runs on from the part before. */
		if (!like.raw && at != done)
			at = min(end, at + (from - at) % ETM_FRAME_SIZE);
		segment.continues = at == done && segments->list.nr > first;
		segment.lost_before = at != done && (wrote || segments->list.nr > first);
		segment.lost_after = false;
		segment.file_offset = queue->buffers[next - 1].file_offset +
				      (at - queue->buffers[next - 1].offset);
		segment.size = end - at;
		if ((wrote || segment.continues || segment.size >= MIN_UNRECORDED) &&
		    etm_array__add(&segments->list, segment))
			return -ENOMEM;
		at = done = end;
	}

	like.lost_after |= wrote && done < to;
	if (segments->list.nr > first)
		etm_array__last(&segments->list)->lost_after = like.lost_after;
	else if (like.lost_after)
		return etm_array__add(&segments->list, like);
	return 0;
}

/* A record that reaches past the whole of the next has a damaged size, and must not date that. */
static u64 aux_end(const struct cs_recording *rec, const struct queue *queue,
		   const struct cs_aux *aux)
{
	const struct cs_aux *next = aux + 1;
	u64 end = aux->offset + aux->size;

	if (!rec->snapshot && next < queue->aux + queue->nr_aux && next->offset > aux->offset &&
	    next->size && end > next->offset + next->size)
		return next->offset;
	return end;
}

static int add_queue(struct cs_segments *segments, const struct cs_recording *rec,
		     const struct queue *queue, bool raw)
{
	struct cs_segment unrecorded = {
		.before = CS_TIME_MAX,
		.cpu = rec->per_thread ? -1 : queue->id,
		.tid = queue->nr_buffers ? queue->buffers[0].tid : -1,
		.raw = raw,
	};
	u64 done = 0;

	for (const struct cs_aux *aux = queue->aux; aux < queue->aux + queue->nr_aux; aux++) {
		struct cs_segment recorded = {
			.after = unrecorded.after,
			.before = aux->time ?: CS_TIME_MAX,
			.order = aux->time,
			.cpu = aux->cpu,
			.tid = aux->tid == -1 ? unrecorded.tid : aux->tid,
			.raw = aux->size ? aux->flags & PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW :
					   unrecorded.raw,
			.lost_after = aux->flags & AUX_LOSSY,
		};
		u64 end = aux_end(rec, queue, aux);

		unrecorded.raw = recorded.raw;
		unrecorded.order = aux->time;
		if (add_range(segments, queue, done, aux->offset, unrecorded, false) ||
		    add_range(segments, queue, max(done, aux->offset), end, recorded, true))
			return -ENOMEM;
		done = max(done, end);
		unrecorded.after = aux->time;
	}

	unrecorded.order = CS_TIME_MAX;
	return add_range(segments, queue, done, ~0ULL, unrecorded, false);
}

/* For a buffer with no AUX record. Only TRBE is raw, and only ETE has it. */
static bool seems_raw(const struct cs_recording *rec, const struct cs_sideband *sideband)
{
	etm_array__for_each(&sideband->aux, aux) {
		if (aux->size)
			return aux->flags & PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW;
	}
	return rec->cpus.at[0]->unit.ete;
}

int cs_segments__build(struct cs_segments *segments, const struct cs_recording *rec,
		       struct cs_sideband *sideband)
{
	bool raw = seems_raw(rec, sideband);
	size_t buffer = 0, aux = 0;

	/* With AUX samples, perf copies nothing from the buffers. */
	if (rec->aux_samples && !sideband->buffers.nr)
		return 0;

	etm_array__sort(&sideband->buffers, compare_buffers);
	etm_array__sort(&sideband->aux, compare_aux);

	while (buffer < sideband->buffers.nr || aux < sideband->aux.nr) {
		struct queue queue = { .id = INT_MAX };

		if (buffer < sideband->buffers.nr) {
			queue.buffers = &sideband->buffers.at[buffer];
			queue.id = queue.buffers->queue;
		}
		if (aux < sideband->aux.nr) {
			queue.aux = &sideband->aux.at[aux];
			queue.id = min(queue.id, queue.aux->queue);
		}
		queue.nr_buffers = etm_bisect(i, 0, sideband->buffers.nr - buffer,
					      queue.buffers[i].queue == queue.id);
		queue.nr_aux = etm_bisect(i, 0, sideband->aux.nr - aux,
					  queue.aux[i].queue == queue.id);
		if (add_queue(segments, rec, &queue, raw))
			return -ENOMEM;
		buffer += queue.nr_buffers;
		aux += queue.nr_aux;
	}

	etm_array__sort(&segments->list, compare_segments);
	return cs_repeats__drop_segments(segments, rec, sideband);
}
