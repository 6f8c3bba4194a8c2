// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>
#include "options.h"
#include "packets.h"
#include "sink.h"
#include "truth.h"

#define AUX_FLAG_RAW	0x100
#define TRBE_ALIGNMENT	64
#define LOW_BITS	(FRAME_SIZE - 1)	/* the frame's byte for the even bytes' bit 0 */
#define NULL_ID		0
#define BARRIER_WORD	0x7fffffff

static u64 total_bytes, nr_handovers;

u64 sink__total_bytes(void)
{
	return total_bytes;
}

static void frame_advance(struct sink *sink)
{
	if (++sink->frame_used < LOW_BITS)
		return;
	put(&sink->held.bytes, sink->frame, FRAME_SIZE);
	total_bytes += FRAME_SIZE;
	sink->frame[LOW_BITS] = 0;
	sink->frame_used = 0;
}

static void frame_data(struct sink *sink, u8 data)
{
	int at = sink->frame_used;

	sink->frame[at] = at % 2 ? data : data & ~1;
	if (at % 2 == 0)
		sink->frame[LOW_BITS] |= (data & 1) << at / 2;
	frame_advance(sink);
}

/* IDs go in even bytes. A set low bit delays one until after the data byte that follows. */
static void frame_id(struct sink *sink, u8 id)
{
	int at = sink->frame_used, pair = at / 2;

	if (at % 2) {
		sink->frame[at] = sink->frame[at - 1] | (sink->frame[LOW_BITS] >> pair & 1);
		sink->frame[LOW_BITS] |= 1 << pair;
	}
	sink->frame[2 * pair] = id << 1 | 1;
	frame_advance(sink);
}

void sink__write(struct sink *sink, u8 trace_id, const u8 *data, size_t size)
{
	if (sink->stopped) {
		size = MIN(size, sink->room);
		sink->room -= size;
	}
	if (opt.sink == SINK_RAW) {
		put(&sink->held.bytes, data, size);
		total_bytes += size;
	} else if (size) {
		frame_id(sink, trace_id);
		for (size_t i = 0; i < size; i++)
			frame_data(sink, data[i]);
	}
}

void sink__mark_sync(struct sink *sink, u32 sync)
{
	if (sink->stopped)
		truth__lose_sync(sync);
	else
		vec_push(&sink->held.syncs, sync, sink->held.bytes.nr);
}

bool sink__at_watermark(const struct sink *sink, const struct ring *ring)
{
	u64 head = ring->aux_tail + ring->aux.bytes.nr, watermark = opt.aux_size / 2;

	return head % watermark + sink->held.bytes.nr >= watermark;
}

void sink__stop(struct sink *sink)
{
	sink->stopped = true;
	/* Enough to end inside a packet, but not to complete an exception. */
	sink->room = random_below(3);
}

static void lose_front(struct trace *trace, size_t size)
{
	size_t kept = 0;

	vec_for_each(mark, &trace->syncs) {
		if (mark->offset < size) {
			truth__lose_sync(mark->sync);
		} else {
			mark->offset -= size;
			trace->syncs.at[kept++] = *mark;
		}
	}
	trace->syncs.nr = kept;
	drop_front(&trace->bytes, size);
}

/* TRBE stops when it is full. */
static void lose_last_sync(struct trace *trace)
{
	typeof(*trace->syncs.at) last = trace->syncs.at[--trace->syncs.nr];

	truth__lose_sync(last.sync);
	trace->bytes.nr = MIN(trace->bytes.nr, last.offset + random_below(8));
}

/* An ETR wraps, and its driver puts a barrier in front. */
static void wrap(struct trace *trace, size_t overwritten)
{
	struct bytes marked = {};

	lose_front(trace, roundup(overwritten, FRAME_SIZE));
	while (marked.nr < FRAME_SIZE)
		put_le(&marked, BARRIER_WORD, 4);
	put(&marked, trace->bytes.at, trace->bytes.nr);
	free(trace->bytes.at);
	trace->bytes = marked;
	vec_for_each(mark, &trace->syncs)
		mark->offset += FRAME_SIZE;
}

static void finish_frame(struct sink *sink)
{
	if (sink->frame_used)
		frame_id(sink, NULL_ID);
	while (sink->frame_used)
		frame_data(sink, 0);
}

void sink__drop(struct sink *sink)
{
	finish_frame(sink);
	lose_front(&sink->held, sink->held.bytes.nr);
	sink->stale.nr = 0;
}

struct handover sink__hand_over(struct sink *sink, struct ring *ring, bool stays_off)
{
	struct trace *held = &sink->held, *aux = &ring->aux;
	struct handover done = { .offset = ring->aux_tail + aux->bytes.nr };

	finish_frame(sink);
	if (sink->stale.nr) {
		lose_front(held, held->bytes.nr);
		put(&held->bytes, sink->stale.at, sink->stale.nr);
		sink->stale.nr = 0;
	}
	if (!held->bytes.nr)
		return done;

	if (stays_off)
		put(&sink->stale, held->bytes.at, held->bytes.nr);
	if (sink->stopped) {
		done.flags |= PERF_AUX_FLAG_COLLISION;
		sink->stopped = false;
	} else if (opt.wake_ups == WAKE_UPS_COLLIDE && opt.sink != SINK_RAW &&
		   held->bytes.nr > opt.aux_size) {
		wrap(held, held->bytes.nr - opt.aux_size + FRAME_SIZE);
		done.flags |= opt.snapshot ? 0 : PERF_AUX_FLAG_TRUNCATED;
	} else if (opt.truncate && held->syncs.nr && ++nr_handovers % opt.truncate == 0) {
		if (opt.sink == SINK_RAW)
			lose_last_sync(held);
		else
			wrap(held, held->bytes.nr / 3);
		done.flags |= PERF_AUX_FLAG_TRUNCATED;
	}
	if (opt.sink == SINK_RAW) {
		/* TRBE starts on a boundary; the driver skips to it over Ignore packets. */
		put_fill(&aux->bytes, PACKET_IGNORE, -done.offset % TRBE_ALIGNMENT);
		done.offset = roundup(done.offset, TRBE_ALIGNMENT);
		if (one_in(2) && !done.flags)
			put_fill(&held->bytes, PACKET_IGNORE, -held->bytes.nr % TRBE_ALIGNMENT);
		done.flags |= AUX_FLAG_RAW;
	}
	done.size = held->bytes.nr;
	if (opt.snapshot) {
		/* In an overwritten buffer, a record gives the end of its trace. */
		done.offset += done.size;
		done.flags |= PERF_AUX_FLAG_OVERWRITE;
	}

	vec_for_each(mark, &held->syncs)
		vec_push(&aux->syncs, mark->sync, aux->bytes.nr + mark->offset);
	put(&aux->bytes, held->bytes.at, held->bytes.nr);
	held->bytes.nr = held->syncs.nr = 0;
	return done;
}

u32 sink__sample(const struct sink *sink, size_t size, struct bytes *to)
{
	const struct trace *trace = &sink->held;
	size_t kept = MIN(size, trace->bytes.nr), from = trace->bytes.nr - kept;
	u32 oldest = UINT32_MAX;

	put_fill(to, PACKET_IGNORE, size - kept);
	if (kept)
		put(to, trace->bytes.at + from, kept);
	for (size_t i = trace->syncs.nr; i-- && trace->syncs.at[i].offset >= from;)
		oldest = trace->syncs.at[i].sync;
	return oldest;
}

void ring__keep_last(struct ring *ring, size_t size)
{
	size_t extra = ring->aux.bytes.nr - MIN(size, ring->aux.bytes.nr);

	lose_front(&ring->aux, extra);
	ring->aux_tail += extra;
}

void ring__consume(struct ring *ring)
{
	ring->aux_tail += ring->aux.bytes.nr;
	ring->aux.bytes.nr = ring->aux.syncs.nr = 0;
}
