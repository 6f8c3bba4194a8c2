// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "ui/progress.h"
#include "util/compress.h"
#include "util/cs-etm-engine/recording/recording.h"
#include "util/data.h"
#include "util/event.h"
#include "util/session.h"
#include "util/tool.h"
#include "records.h"

/* A fault can map a whole large folio. */
#define RESIDENT_BLOCK		SZ_2M

struct walk {
	peek_events_cb_t fn;
	void *data;
	int err;
	struct ui_progress progress;
	struct cs_resident resident;
	struct zstd_data zstd;
	struct decomp_data unpacked;
};

void cs_resident__touch(struct cs_resident *resident, struct perf_session *session, u64 offset)
{
	/* In order of time, records go to and fro between a few blocks. */
	for (unsigned int i = resident->nr; i--;) {
		if (resident->blocks[i] == offset / RESIDENT_BLOCK)
			return;
	}

	if (resident->nr == ARRAY_SIZE(resident->blocks)) {
		resident->nr = 0;
		/* A file of the other byte order is swapped in place, in private pages. */
		if (session->one_mmap && !session->header.needs_swap)
			madvise(session->one_mmap_addr, session->one_mmap_size, MADV_DONTNEED);
	}
	resident->blocks[resident->nr++] = offset / RESIDENT_BLOCK;
}

/* The session keeps all that it unpacks. The walk needs only the last, which may end mid-record. */
static void free_unpacked(struct walk *walk, const struct decomp *keep)
{
	while (walk->unpacked.decomp != keep) {
		struct decomp *first = walk->unpacked.decomp;

		walk->unpacked.decomp = first->next;
		munmap(first, first->mmap_len);
	}
}

/* Have the tool unpack it as it will for the session, but into the walk's own stream. */
static struct decomp *unpack(struct walk *walk, struct perf_session *session,
			     union perf_event *packed, u64 offset)
{
	struct decomp_data *active = session->active_decomp;
	const struct perf_tool *tool = session->tool;
	int err;

	if (session->header.needs_swap || perf_tool__compressed_is_stub(tool))
		return NULL;

	session->active_decomp = &walk->unpacked;
	err = tool->compressed(tool, session, packed, offset, session->data->file.path);
	session->active_decomp = active;
	free_unpacked(walk, walk->unpacked.decomp_last);
	return err ? NULL : walk->unpacked.decomp_last;
}

static int walk_compressed(struct walk *walk, struct perf_session *session,
			   union perf_event *packed, u64 offset)
{
	struct decomp *bytes = unpack(walk, session, packed, offset);

	if (!bytes)
		return -1;

	while (!walk->err && bytes->size - bytes->head >= sizeof(struct perf_event_header)) {
		union perf_event *event = (void *)(bytes->data + bytes->head);

		if (!event->header.size || event->header.size % sizeof(u64))
			return -1;
		if (event->header.size > bytes->size - bytes->head)
			break;
		if (event->header.type < PERF_RECORD_USER_TYPE_START &&
		    !perf_event__too_small(event, NULL))
			walk->err = walk->fn(session, event, offset, walk->data);
		bytes->head += event->header.size;
	}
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

	if (session_done()) {
		walk->err = -EINTR;
		return walk->err;
	}

	ui_progress__update(&walk->progress,
			    offset - session->header.data_offset - walk->progress.curr);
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
	struct walk walk = { .fn = fn, .data = data, .unpacked.zstd_decomp = &walk.zstd };

	ui_progress__init_size(&walk.progress, session->header.data_size, "Reading CoreSight records...");
	zstd_init(&walk.zstd, 0);
	perf_session__peek_events(session, session->header.data_offset, session->header.data_size,
				  walk_record, &walk);
	zstd_fini(&walk.zstd);
	free_unpacked(&walk, /*keep=*/NULL);
	ui_progress__finish();
	return walk.err;
}
