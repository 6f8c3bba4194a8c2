// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>

#include "ui/progress.h"
#include "util/cs-etm-engine/recording/workers.h"
#include "util/etm-decoder/path.h"
#include "util/etm-decoder/sync.h"
#include "util/session.h"
#include "pieces.h"

/* Small enough to be searched while it is still in the cache. */
#define READ_SIZE		SZ_64K
#define READS_PER_PIECE		8
#define PIECES_PER_THREAD	4

/* A point in the trace: @at bytes into @segment. */
struct place {
	const struct cs_segment *segment;
	u64 at;
};

/* What the unframer carries from frame to frame. */
struct framing {
	u8 id;
	struct etm_blank blank;
};

/* A thread's buffers. */
struct desk {
	struct cs_input input;
	DECLARE_ETM_ARRAY(unframed, u8)[ETM_NR_IDS];
	DECLARE_BITMAP(active, ETM_NR_IDS);
	struct etm_unframer unframer;
};

/**
 * struct piece - some reads in a row.
 * @job: does them.
 * @pass: which they are part of.
 * @from: where they start.
 * @before: the framing there: a guess, until the piece before is done.
 * @after: the framing at the end.
 * @notes: the result.
 * @bytes: those of the notes, end to end.
 * @err: why the notes are not complete.
 */
struct piece {
	struct cs_job job;
	struct pass *pass;
	struct place from;
	struct framing before, after;
	DECLARE_ETM_ARRAY(notes, struct cs_note);
	DECLARE_ETM_ARRAY(bytes, u8);
	int err;
};

struct pass {
	const struct cs_recording *rec;
	const struct cs_segment *first, *end;
	struct desk *desks[];	/* by thread */
};

static size_t size_at(struct place place)
{
	return min_t(u64, place.segment->size - place.at, READ_SIZE);
}

static struct place after_read(struct place place)
{
	place.at += READ_SIZE;
	return place.at < place.segment->size ? place : (struct place){ place.segment + 1, 0 };
}

/* Short segments make longer pieces, so that each is worth a job. */
static struct place after_piece(const struct pass *pass, struct place place, u64 *size)
{
	for (*size = 0; place.segment < pass->end && *size < READS_PER_PIECE * READ_SIZE;
	     place = after_read(place))
		*size += size_at(place);
	return place;
}

static bool continues(const struct pass *pass, const struct cs_segment *segment)
{
	const struct cs_segment *before;

	if (segment == pass->first || segment == pass->end)
		return false;

	before = segment - 1;
	return segment->continues && segment->order == before->order &&
	       segment->cpu == before->cpu && segment->raw == before->raw &&
	       (before->raw || before->size % ETM_FRAME_SIZE == 0);
}

static void add_note(struct piece *piece, struct cs_note note)
{
	piece->err = piece->err ?: etm_array__add(&piece->notes, note);
}

static void add_bytes(struct piece *piece, enum cs_note_type type, u8 lane, size_t skip,
		      const u8 *bytes, size_t size)
{
	add_note(piece, (struct cs_note){ .type = type, .lane = lane, .skip = skip, .size = size });
	piece->err = piece->err ?: etm_array__reserve(&piece->bytes, size);
	if (piece->err)
		return;

	memcpy(piece->bytes.at + piece->bytes.nr, bytes, size);
	piece->bytes.nr += size;
}

/* Both ends are left to the reader, as sync points and their heads can reach across them. */
static void search(struct piece *piece, u8 lane, const u8 *bytes, size_t size)
{
	const size_t head = ETM_HEAD_LOOKAHEAD;
	size_t at = 0, last, limit = size - head;

	while (at < size && cs_byte__may_pad(bytes[at++]))
		;
	if (at + 2 * head >= size) {
		add_bytes(piece, CS_NOTE_BYTES, lane, 0, bytes, size);
		return;
	}

	add_bytes(piece, CS_NOTE_BYTES, lane, 0, bytes, at + head);
	for (last = at; (at += etm_sync__find(bytes + at, size - at)) < limit; last = at++)
		add_bytes(piece, CS_NOTE_SYNC, lane, at - last, bytes + at, head);
	add_bytes(piece, CS_NOTE_BYTES, lane, limit - last, bytes + limit, head);
}

static void search_lanes(struct piece *piece, struct desk *desk)
{
	unsigned int lane;

	for_each_set_bit(lane, desk->active, ETM_NR_IDS) {
		search(piece, lane, desk->unframed[lane].at, desk->unframed[lane].nr);
		desk->unframed[lane].nr = 0;
	}
	bitmap_zero(desk->active, ETM_NR_IDS);
}

static void take_unframed(struct piece *piece, struct desk *desk, struct cs_extent extent)
{
	unsigned int lane;

	for_each_set_bit(lane, desk->unframer.seen, ETM_NR_IDS) {
		typeof(&desk->unframed[0]) bytes = &desk->unframed[lane];
		size_t size = desk->unframer.size[lane];

		add_note(piece, (struct cs_note){
			.type = CS_NOTE_EXTENT, .lane = lane, .size = size, .extent = extent,
		});
		piece->err = piece->err ?: etm_array__reserve(bytes, size);
		if (piece->err)
			return;

		memcpy(bytes->at + bytes->nr, desk->unframer.bytes[lane], size);
		bytes->nr += size;
		__set_bit(lane, desk->active);
	}
}

static void unframe(struct piece *piece, struct desk *desk, u64 offset, const u8 *frames,
		    size_t size)
{
	for (size_t at = 0; at + ETM_FRAME_SIZE <= size;) {
		size_t batch =
			min_t(size_t, round_down(size - at, ETM_FRAME_SIZE), ETM_FRAME_BATCH);
		struct cs_extent extent = {
			.file_offset = offset + at,
			.first_id = desk->unframer.id,
		};
		enum etm_frame_stop stop;

		stop = etm_unframer__run(&desk->unframer, frames + at, &batch);
		extent.file_size = batch;
		take_unframed(piece, desk, extent);
		at += batch;
		if (!stop)
			continue;

		search_lanes(piece, desk);
		add_note(piece, (struct cs_note){
			.type = CS_NOTE_GAP,
			.gap = stop == ETM_FRAME_BARRIER ? ETM_END_LOST : ETM_END_DAMAGED,
		});
		at += ETM_FRAME_SIZE;
	}
	search_lanes(piece, desk);
}

static void begin_segment(struct piece *piece, const struct cs_segment *segment)
{
	add_note(piece, (struct cs_note){
		.type = continues(piece->pass, segment) ? CS_NOTE_CONTINUE : CS_NOTE_BEGIN,
		.segment = segment,
	});
	if (segment->raw && segment->size)
		add_note(piece, (struct cs_note){
			.type = CS_NOTE_EXTENT,
			.size = segment->size,
			.extent = { .file_offset = segment->file_offset, .file_size = segment->size },
		});
}

static void read_at(struct piece *piece, struct desk *desk, struct place place)
{
	const struct cs_segment *segment = place.segment;
	u64 offset = segment->file_offset + place.at;
	size_t size = size_at(place);
	const u8 *bytes = NULL;

	if (!place.at)
		begin_segment(piece, segment);
	if (size && !piece->err)
		piece->err = cs_input__get(&desk->input, piece->pass->rec, offset, size, &bytes);
	if (piece->err)
		return;

	if (!segment->raw)
		unframe(piece, desk, offset, bytes, size);
	else if (size)
		search(piece, ETM_ID_NONE, bytes, size);

	if (after_read(place).segment != segment && !continues(piece->pass, segment + 1)) {
		add_note(piece, (struct cs_note){ .type = CS_NOTE_END });
		etm_unframer__reset(&desk->unframer);
	}
}

static struct framing framing_of(const struct etm_unframer *unframer)
{
	return (struct framing){ unframer->id, unframer->blank };
}

static bool same_framing(struct framing a, struct framing b)
{
	return a.id == b.id && a.blank.id == b.blank.id && a.blank.zeros == b.blank.zeros &&
	       a.blank.wiped == b.blank.wiped;
}

/* Formatters repeat the ID often, so the frames just before nearly always tell. */
static struct framing guess_framing(const struct pass *pass, struct desk *desk, struct place place)
{
	const u8 *frames;
	size_t size;

	if (!place.at && continues(pass, place.segment))
		place = (struct place){ place.segment - 1, place.segment[-1].size };
	size = place.segment->raw ? 0 : min_t(u64, place.at, ETM_FRAME_BATCH);

	etm_unframer__reset(&desk->unframer);
	if (size && !cs_input__get(&desk->input, pass->rec,
				   place.segment->file_offset + place.at - size, size, &frames))
		etm_unframer__run(&desk->unframer, frames, &size);
	return framing_of(&desk->unframer);
}

/* @before is the framing at the start, or NULL if that is not known yet. */
static void read_piece(struct piece *piece, unsigned int thread, const struct framing *before)
{
	struct pass *pass = piece->pass;
	struct place place = piece->from, end;
	struct desk *desk;
	u64 size;

	desk = pass->desks[thread] = pass->desks[thread] ?: zalloc(sizeof(*desk));
	piece->notes.nr = 0;
	piece->bytes.nr = 0;
	piece->err = desk ? 0 : -ENOMEM;
	if (!desk)
		return;

	desk->unframer.find_wiped = true;
	piece->before = before ? *before : guess_framing(pass, desk, place);
	desk->unframer.id = piece->before.id;
	desk->unframer.blank = piece->before.blank;

	end = after_piece(pass, place, &size);
	for (; !piece->err && (place.segment != end.segment || place.at != end.at);
	     place = after_read(place))
		read_at(piece, desk, place);
	piece->after = framing_of(&desk->unframer);
}

static void run_piece(struct cs_job *job, unsigned int thread)
{
	read_piece(container_of(job, struct piece, job), thread, NULL);
}

/* @framing is that at the end of the piece before. */
static int deliver(struct piece *piece, struct framing *framing, cs_note_fn fn, void *data)
{
	size_t at = 0;
	int err;

	/* A job gives no message, so a failure is repeated here too. */
	cs_workers__finish(piece->pass->rec->workers, &piece->job);
	if (piece->err || !same_framing(piece->before, *framing))
		read_piece(piece, /*thread=*/0, framing);
	*framing = piece->after;

	err = session_done() ? -EINTR : piece->err;
	for (size_t i = 0; !err && i < piece->notes.nr; i++) {
		const struct cs_note *note = &piece->notes.at[i];
		bool has_bytes = note->type == CS_NOTE_BYTES || note->type == CS_NOTE_SYNC;

		err = fn(data, note, has_bytes ? piece->bytes.at + at : NULL);
		at += has_bytes ? note->size : 0;
	}
	return err;
}

/* @ring holds @nr pieces, of which the oldest is delivered and then used again. */
static int run_pass(struct pass *pass, struct piece *ring, size_t nr, cs_note_fn fn, void *data)
{
	struct place next = { pass->first, 0 };
	struct framing framing = {};
	struct ui_progress progress;
	size_t added = 0, done = 0;
	u64 size = 0;
	int err = 0;

	for (const struct cs_segment *segment = pass->first; segment < pass->end; segment++)
		size += segment->size;
	ui_progress__init_size(&progress, size, "Indexing CoreSight trace...");

	do {
		while (added - done < nr && next.segment < pass->end) {
			struct piece *piece = &ring[added++ % nr];

			piece->job.run = run_piece;
			piece->pass = pass;
			piece->from = next;
			next = after_piece(pass, next, &size);
			cs_workers__add(pass->rec->workers, &piece->job);
		}
		after_piece(pass, ring[done % nr].from, &size);
		err = deliver(&ring[done++ % nr], &framing, fn, data);
		ui_progress__update(&progress, size);
	} while (!err && (done < added || next.segment < pass->end));

	ui_progress__finish();
	return err;
}

static void delete_desk(struct desk *desk)
{
	if (!desk)
		return;

	cs_input__exit(&desk->input);
	for (size_t i = 0; i < ETM_NR_IDS; i++)
		etm_array__free(&desk->unframed[i]);
	free(desk);
}

int cs_pieces__read(const struct cs_recording *rec, const struct cs_segments *segments,
		    cs_note_fn fn, void *data)
{
	size_t threads = cs_workers__nr(rec->workers), nr = threads * PIECES_PER_THREAD;
	struct pass *pass = zalloc(sizeof(*pass) + threads * sizeof(*pass->desks));
	struct piece *ring = calloc(nr, sizeof(*ring));
	int err = -ENOMEM;

	if (pass && ring) {
		pass->rec = rec;
		pass->first = segments->list.at;
		pass->end = pass->first + segments->list.nr;
		err = run_pass(pass, ring, nr, fn, data);

		for (size_t i = 0; i < nr; i++) {
			cs_workers__cancel(rec->workers, &ring[i].job);
			etm_array__free(&ring[i].notes);
			etm_array__free(&ring[i].bytes);
		}
		for (size_t i = 0; i < threads; i++)
			delete_desk(pass->desks[i]);
	}
	free(ring);
	free(pass);
	return err;
}
