// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "util/compress.h"
#include "util/cs-etm-engine/recording/recording.h"
#include "util/etm-decoder/array.h"
#include "util/event.h"
#include "util/session.h"
#include "records.h"

/* A fault can map a whole large folio. */
#define RESIDENT_BLOCK		SZ_2M
#define RESIDENT_MAX_BLOCKS	16

/* perf record compresses one ring buffer at a time. */
#define MAX_UNPACKED		SZ_1G

struct walk {
	peek_events_cb_t fn;
	void *data;
	int err;
	struct cs_resident resident;
	struct zstd_data zstd;
	DECLARE_ETM_ARRAY(unpacked, u8);	/* left over: the start of a split record */
};

void cs_resident__touch(struct cs_resident *resident, struct perf_session *session, u64 offset)
{
	if (offset / RESIDENT_BLOCK == resident->block)
		return;

	resident->block = offset / RESIDENT_BLOCK;
	/* A file of the other byte order is swapped in place, in private pages. */
	if (++resident->nr_blocks % RESIDENT_MAX_BLOCKS == 0 && session->one_mmap &&
	    !session->header.needs_swap)
		madvise(session->one_mmap_addr, session->one_mmap_size, MADV_DONTNEED);
}

static bool unpack(struct walk *walk, struct perf_session *session, union perf_event *event)
{
	size_t room = min_t(size_t, perf_session__env(session)->comp_mmap_len, MAX_UNPACKED);
	bool padded = event->header.type == PERF_RECORD_COMPRESSED2;
	size_t skip = padded ? sizeof(event->pack2) : sizeof(event->pack);
	size_t size = event->header.size - skip;

	if (!room || event->header.size < skip || session->header.needs_swap)
		return false;
	if (padded)
		size = min_t(u64, size, event->pack2.data_size);

	walk->err = etm_array__reserve(&walk->unpacked, room);
	if (walk->err)
		return false;
	size = zstd_decompress_stream(&walk->zstd, (u8 *)event + skip, size,
				      walk->unpacked.at + walk->unpacked.nr, room);
	walk->unpacked.nr += size;
	return size;
}

static int walk_compressed(struct walk *walk, struct perf_session *session,
			   union perf_event *packed, u64 offset)
{
	size_t at = 0;

	if (!unpack(walk, session, packed))
		return -1;

	while (!walk->err && walk->unpacked.nr - at >= sizeof(struct perf_event_header)) {
		union perf_event *event = (void *)(walk->unpacked.at + at);

		if (!event->header.size || event->header.size % sizeof(u64))
			return -1;
		if (event->header.size > walk->unpacked.nr - at)
			break;
		if (event->header.type < PERF_RECORD_USER_TYPE_START &&
		    !perf_event__too_small(event, NULL))
			walk->err = walk->fn(session, event, offset, walk->data);
		at += event->header.size;
	}
	walk->unpacked.nr -= at;
	memmove(walk->unpacked.at, walk->unpacked.at + at, walk->unpacked.nr);
	return walk->err;
}

static bool buffer_fits(const struct perf_session *session, const union perf_event *event,
			u64 offset)
{
	u64 start = offset + event->header.size;
	u64 end = session->header.data_offset + session->header.data_size;

	return start <= end && event->auxtrace.size <= end - start;
}

static int walk_record(struct perf_session *session, union perf_event *event, u64 offset,
		       void *data)
{
	struct walk *walk = data;

	cs_resident__touch(&walk->resident, session, offset);
	if (event->header.type == PERF_RECORD_COMPRESSED ||
	    event->header.type == PERF_RECORD_COMPRESSED2)
		return walk_compressed(walk, session, event, offset);

	if (event->header.type == PERF_RECORD_AUXTRACE && !buffer_fits(session, event, offset)) {
		pr_err(CS_PREFIX "The size of the trace at offset %#" PRIx64 " goes past the end of the file.\n",
		       offset);
		walk->err = -EINVAL;
	} else {
		walk->err = walk->fn(session, event, offset, walk->data);
	}
	return walk->err;
}

int cs_records__walk(struct perf_session *session, peek_events_cb_t fn, void *data)
{
	struct walk walk = { .fn = fn, .data = data };

	zstd_init(&walk.zstd, 0);
	perf_session__peek_events(session, session->header.data_offset, session->header.data_size,
				  walk_record, &walk);
	zstd_fini(&walk.zstd);
	etm_array__free(&walk.unpacked);
	return walk.err;
}
