/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where trace goes: a sink gathers it, raw or in frames, and hands it over to
 * one of perf's ring buffers. Both track their sync points, so that the truth
 * can be told which ones never reach the file.
 */
#ifndef SIM_SINK_H
#define SIM_SINK_H

#include "clock.h"

#define FRAME_SIZE 16

struct trace {
	VEC(struct { u32 sync; size_t offset; }) syncs;
	struct bytes bytes;
};

/* The two buffers that perf maps for a CPU or, with --per-thread, for a thread. */
struct ring {
	int index, cpu, tid;
	bool tracking_only;	/* its CPU is not traced */
	struct bytes records;
	u64 full_from, full_until;
	u64 lost;		/* records that no PERF_RECORD_LOST has reported yet */
	u64 lost_by_event[8];
	struct trace aux;
	u64 aux_tail;	/* the position of the first byte of @aux */
};

struct sink {
	u32 id;
	struct trace_clock clock;
	int users;
	bool contended;		/* it has had two users at once since it was last idle */
	u64 last_stop, last_copy;
	struct trace held;
	bool stopped;		/* TRBE has reached its limit... */
	size_t room;		/* ...or will after this many bytes */
	struct bytes stale;	/* what an ETR that was not restarted still holds */
	int drained_by;		/* the CPU that left it so */
	u8 frame[FRAME_SIZE];
	int frame_used;
};

/* The fields of a PERF_RECORD_AUX. */
struct handover {
	u64 offset, size, flags;
};

u64 sink__total_bytes(void);
void sink__write(struct sink *sink, u8 trace_id, const u8 *data, size_t size);
/* The next write starts with sync point number @sync. */
void sink__mark_sync(struct sink *sink, u32 sync);
/* Whether TRBE has reached the place in @ring where perf is to be woken. */
bool sink__at_watermark(const struct sink *sink, const struct ring *ring);
/* Until the next handover, it discards what it is sent. */
void sink__stop(struct sink *sink);
/* Nobody reads what it holds. */
void sink__drop(struct sink *sink);
/* With @stays_off, the next handover gives this one's bytes in place of new ones. */
struct handover sink__hand_over(struct sink *sink, struct ring *ring, bool stays_off);
/*
 * Appends the newest @size bytes to @to, with zeros in front if there are
 * fewer. Returns the oldest sync point among them, or UINT32_MAX.
 */
u32 sink__sample(const struct sink *sink, size_t size, struct bytes *to);

/* Overwrites all but the last @size bytes of unread trace. */
void ring__keep_last(struct ring *ring, size_t size);
/* perf has read the trace. */
void ring__consume(struct ring *ring);

#endif /* SIM_SINK_H */
