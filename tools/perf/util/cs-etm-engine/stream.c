// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/data.h"
#include "util/session.h"
#include "recording.h"
#include "stream.h"

/* The part of a lane that is still wanted, and where it goes. */
struct request {
	u8 lane;
	u64 pos;
	size_t size;
	u8 *out;
};

int cs_trace__read(const struct cs_recording *rec, u64 offset, void *buf, size_t size)
{
	if (preadn(perf_data__fd(rec->session->data), buf, size, offset) == (ssize_t)size)
		return 0;

	pr_err(CS_PREFIX "Cannot read the trace at offset %#" PRIx64 " of the file.\n", offset);
	return -EINVAL;
}

static void advance(struct request *request, size_t size)
{
	request->pos += size;
	request->out += size;
	request->size -= size;
}

static int read_raw(struct request *request, const struct cs_extent *extent,
		    const struct cs_recording *rec)
{
	u64 skip = request->pos - extent->pos;
	size_t size = min_t(u64, request->size, extent->file_size - skip);
	int err = cs_trace__read(rec, extent->file_offset + skip, request->out, size);

	advance(request, size);
	return err;
}

static int read_framed(struct request *request, const struct cs_extent *extent,
		       const struct cs_recording *rec, struct cs_reader *reader)
{
	struct etm_unframer *unframer = reader->unframer;
	u64 pos = extent->pos;
	int err;

	err = etm_array__reserve(&reader->frames, extent->file_size) ?:
	      cs_trace__read(rec, extent->file_offset, reader->frames.at, extent->file_size);
	if (err)
		return err;

	unframer->id = extent->first_id;
	for (size_t at = 0; at < extent->file_size && request->size; at += ETM_FRAME_BATCH) {
		size_t size = min_t(u64, extent->file_size - at, ETM_FRAME_BATCH);
		u64 skip = request->pos - pos;

		etm_unframer__run(unframer, reader->frames.at + at, &size);
		size = unframer->size[request->lane];
		pos += size;
		if (skip >= size)
			continue;

		size = min_t(size_t, size - skip, request->size);
		memcpy(request->out, unframer->bytes[request->lane] + skip, size);
		advance(request, size);
	}
	return 0;
}

int cs_stream__read(const struct cs_stream *stream, const struct cs_period *period, size_t size,
		    const struct cs_recording *rec, struct cs_reader *reader, const u8 **bytes)
{
	const struct cs_lane *lane = &rec->lanes[period->lane];
	struct request request = { .lane = period->lane, .pos = period->pos, .size = size };
	size_t at;
	int err = 0;

	if (stream->memory) {
		*bytes = stream->memory + period->pos;
		return 0;
	}

	if (period->lane != ETM_ID_NONE && !reader->unframer)
		reader->unframer = zalloc(sizeof(*reader->unframer));
	if ((period->lane != ETM_ID_NONE && !reader->unframer) ||
	    etm_array__reserve(&reader->bytes, size))
		return -ENOMEM;
	*bytes = request.out = reader->bytes.at;

	at = etm_bisect(i, 1, lane->extents.nr, lane->extents.at[i].pos <= period->pos) - 1;
	for (; !err && request.size && at < lane->extents.nr; at++) {
		if (period->lane == ETM_ID_NONE)
			err = read_raw(&request, &lane->extents.at[at], rec);
		else
			err = read_framed(&request, &lane->extents.at[at], rec, reader);
	}
	return err ?: request.size ? -EINVAL : 0;
}

void cs_reader__exit(struct cs_reader *reader)
{
	etm_array__free(&reader->bytes);
	etm_array__free(&reader->frames);
	zfree(&reader->unframer);
}

static bool times_rise(const struct cs_stream *stream)
{
	u64 latest = 0;

	etm_array__for_each(&stream->periods, period) {
		if (period->time && period->time < latest)
			return false;
		latest = max(latest, period->time);
	}
	return true;
}

/* Keep the longest series of times that never goes back. The others are wild. */
static int keep_rising_times(struct cs_stream *stream)
{
	struct cs_period *periods = stream->periods.at;
	size_t nr = stream->periods.nr, longest = 0, keep;
	/* For each length, the series with the earliest end; for each period, the one before it. */
	size_t *ends = calloc(2 * nr, sizeof(*ends)), *before;

	if (!ends)
		return -ENOMEM;

	before = ends + nr;
	for (size_t at = 0; at < nr; at++) {
		size_t length;

		if (!periods[at].time)
			continue;
		length = etm_bisect(i, 0, longest, periods[ends[i]].time <= periods[at].time);
		before[at] = length ? ends[length - 1] : nr;
		ends[length] = at;
		longest = max(longest, length + 1);
	}

	keep = ends[longest - 1];
	for (size_t at = nr; at--;) {
		if (at == keep)
			keep = before[at];
		else
			periods[at].time = 0;
	}
	free(ends);
	return 0;
}

int cs_stream__date(struct cs_stream *stream, struct cs_recording *rec)
{
	bool perf_clock = rec->clock == CS_CLOCK_PERF;
	u64 floor = 0, ceiling = CS_TIME_MAX;
	const struct cs_period *previous = NULL;

	etm_array__for_each(&stream->periods, period) {
		u64 time = cs_recording__convert(rec, period->time);

		if (perf_clock && (cs_time__far_before(time, period->floor) ||
				   cs_time__far_before(period->ceiling, time)))
			time = 0;
		period->time = rec->clock == CS_CLOCK_NONE ? 0 : time;
	}
	if (!times_rise(stream) && keep_rising_times(stream))
		return -ENOMEM;

	etm_array__for_each(&stream->periods, period) {
		if (previous && previous->segment != period->segment &&
		    previous->ceiling != CS_TIME_MAX)
			floor = max(floor, previous->ceiling);
		period->floor = floor = max(floor, period->floor);
		if (perf_clock && period->time) {
			period->floor = min(floor, period->time);
			floor = period->time;
		}
		previous = period;
	}

	for (size_t at = stream->periods.nr; at--;) {
		struct cs_period *period = &stream->periods.at[at];

		period->ceiling = ceiling = min(ceiling, period->ceiling);
		if (perf_clock && period->time) {
			period->ceiling = max(ceiling, period->time);
			ceiling = period->time + rec->tick;
		}
	}
	return 0;
}

u64 cs_period__earliest(const struct cs_period *period, const struct cs_recording *rec)
{
	if (rec->clock == CS_CLOCK_PERF && period->time && period->prompt && !period->gap_before)
		return period->time;
	return period->floor;
}

size_t cs_stream__begun(const struct cs_stream *stream, const struct cs_recording *rec, u64 time)
{
	return etm_bisect(i, 0, stream->periods.nr,
			  cs_period__earliest(&stream->periods.at[i], rec) <= time);
}
