/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stream is the trace of one CPU, as a list of periods in order of time. Their
 * bytes stay in the file until they are wanted.
 */
#ifndef __PERF_CS_STREAM_H
#define __PERF_CS_STREAM_H

#include <sys/types.h>

#include "util/etm-decoder/array.h"
#include "spans.h"

struct cs_cpu;
struct cs_path;
struct cs_recording;
struct etm_unframer;

/**
 * struct cs_extent - a range of the file that holds some of a lane.
 * @pos: the position in the lane of its first byte there.
 * @file_offset: where the range starts.
 * @file_size: how long it is.
 * @first_id: in frames, whose bytes the range starts with.
 */
struct cs_extent {
	u64 pos;
	u64 file_offset;
	u64 file_size;
	u8 first_id;
};

/* All the bytes with one trace ID, end to end. Raw trace is the lane ETM_ID_NONE. */
struct cs_lane {
	DECLARE_ETM_ARRAY(extents, struct cs_extent);
};

/**
 * struct cs_period - the trace from one sync point to the next.
 * @pos: where it starts in @lane.
 * @size: in bytes.
 * @segment: which AUX record it is from; rising with time.
 * @time: its first timestamp, or 0.
 * @floor: it all ran at or after this time...
 * @ceiling: ...and at or before this.
 * @path: where it is decoded, if it is.
 * @tid: the thread, for trace that does not name it; or -1.
 * @lane: the trace ID.
 * @gap_before: as in struct etm_period.
 * @gap_after: likewise.
 * @joined: the next period's bytes follow on directly.
 * @prompt: nothing but straight execution comes before @time.
 */
struct cs_period {
	u64 pos;
	u32 size;
	u32 segment;
	u64 time, floor, ceiling;
	struct cs_path *path;
	pid_t tid;
	u8 lane;
	u8 gap_before, gap_after;
	bool joined;
	bool prompt;
};

/**
 * struct cs_stream - see above.
 * @cpu: whose it is.
 * @periods: its periods.
 * @memory: for an AUX sample, its bytes; positions are then in these.
 * @gap: while it is indexed, what is missing before the next period.
 */
struct cs_stream {
	struct cs_cpu *cpu;
	DECLARE_ETM_ARRAY(periods, struct cs_period);
	const u8 *memory;
	u8 gap;
};

/* A zeroed reader is ready. */
struct cs_reader {
	DECLARE_ETM_ARRAY(bytes, u8);
	DECLARE_ETM_ARRAY(frames, u8);
	struct etm_unframer *unframer;
};

void cs_reader__exit(struct cs_reader *reader);

/* Read exactly @size bytes of the file, or say why not. */
int cs_trace__read(const struct cs_recording *rec, u64 offset, void *buf, size_t size);

/* Get @size bytes from the start of @period. They last until @reader is used again. */
int cs_stream__read(const struct cs_stream *stream, const struct cs_period *period, size_t size,
		    const struct cs_recording *rec, struct cs_reader *reader, const u8 **bytes);

/*
 * The periods' times are as the trace gave them, and their floors and ceilings
 * those of their segments. Drop the times that cannot be right, and tighten the rest.
 */
int cs_stream__date(struct cs_stream *stream, struct cs_recording *rec);

/* How many periods may have begun by @time. */
size_t cs_stream__begun(const struct cs_stream *stream, const struct cs_recording *rec, u64 time);

/* No exception or gap in the period is earlier than this. */
u64 cs_period__earliest(const struct cs_period *period, const struct cs_recording *rec);

#endif /* __PERF_CS_STREAM_H */
