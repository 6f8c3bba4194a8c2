// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/session.h"
#include "trust.h"

/* About 8 MiB of trace. */
#define SURVEY_CHUNKS	2048

/* A chunk that had doubts. Its evidence was counted under the first @horizon verdicts. */
struct trial {
	bool used;		/* so was its path, and no later verdict applies */
	unsigned int horizon;
};

struct outdated {
	struct cs_span loss;
	unsigned int verdict;
};

struct outdated_list {
	DECLARE_ETM_ARRAY(list, struct outdated);
};

void cs_trust__init(struct cs_trust *trust, const struct cs_recording *rec,
		    struct cs_images *images)
{
	trust->rec = rec;
	trust->images = images;
	cs_hashmap__init(&trust->chunks);
	cs_hashmap__init(&trust->outdated);
}

void cs_trust__exit(struct cs_trust *trust)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(&trust->outdated, entry, bucket)
		etm_array__free(&((struct outdated_list *)entry->pvalue)->list);
	cs_hashmap__exit(&trust->outdated);
	cs_hashmap__exit(&trust->chunks);
	cs_timeset__exit(&trust->losses);
	etm_array__free(&trust->doubts);
}

/* A thread's records go to the buffer of whichever CPU it is on. */
static void gather_losses(struct cs_trust *trust)
{
	etm_array__for_each(&trust->rec->cpus, cpu) {
		etm_array__for_each(&(*cpu)->coverage.lost_records.list, loss) {
			if (cs_timeset__add(&trust->losses, loss->from, loss->to))
				trust->images->err = -ENOMEM;
		}
	}
	cs_timeset__seal(&trust->losses);
	trust->has_losses = true;
}

/* The last loss to begin by the start of @when, or else the first during it, since @born. */
static const struct cs_span *loss_since(struct cs_trust *trust, u64 born, struct cs_span when)
{
	const struct cs_span *losses;
	size_t nr, first, begun;

	if (!trust->has_losses)
		gather_losses(trust);

	losses = trust->losses.list.at;
	nr = trust->losses.list.nr;
	first = etm_bisect(i, 0, nr, losses[i].to < born);
	begun = etm_bisect(i, first, nr, losses[i].from <= when.from);
	if (begun > first)
		return &losses[begun - 1];
	return first < nr && losses[first].from <= when.to ? &losses[first] : NULL;
}

static bool is_outdated(const struct cs_trust *trust, const struct cs_process *process,
			const struct cs_mapping *mapping, struct cs_span when)
{
	struct outdated_list *outdated;

	if (!hashmap__find(&trust->outdated, process, &outdated))
		return false;

	etm_array__for_each(&outdated->list, item) {
		if (item->verdict <= trust->horizon && mapping->born <= item->loss.to &&
		    when.to >= item->loss.from)
			return true;
	}
	return false;
}

enum cs_verdict cs_trust__ask(struct cs_trust *trust, const struct etm_context *context,
			      const struct etm_region *region, const struct cs_process *process,
			      const struct cs_mapping *mapping, struct cs_span when)
{
	const struct cs_span *loss = mapping ? loss_since(trust, mapping->born, when) : NULL;
	struct cs_file *file = cs_images__file_of(region);
	struct cs_doubt doubt = { region->start, region->image->size, *context, file, NULL, {} };

	if (file->verdict && file->verdict <= trust->horizon)
		return CS_VERDICT_FILE;
	if (loss && is_outdated(trust, process, mapping, when))
		return CS_VERDICT_MAPPING;

	if (loss) {
		doubt.process = process;
		doubt.loss = *loss;
	}
	if ((loss || file->unproven) && etm_array__add(&trust->doubts, doubt))
		trust->images->err = -ENOMEM;
	return CS_VERDICT_NONE;
}

/* A run that does not fit the code ends where the trace last vouched for it. */
static const struct cs_doubt *culprit(const struct cs_trust *trust, const struct etm_run *run)
{
	for (size_t i = trust->doubts.nr; i--;) {
		const struct cs_doubt *doubt = &trust->doubts.at[i];

		if (run->end - doubt->start < doubt->size &&
		    etm_context__equal(&doubt->context, &run->context))
			return doubt;
	}
	return NULL;
}

static void blame_loss(struct cs_trust *trust, const struct cs_doubt *doubt)
{
	struct outdated_list *outdated =
		cs_hashmap__findnew(&trust->outdated, (long)doubt->process, sizeof(*outdated));

	if (!outdated ||
	    etm_array__add(&outdated->list, (struct outdated){ doubt->loss, ++trust->nr_verdicts }))
		trust->images->err = -ENOMEM;
}

/* Damage to the trace contradicts good code too, but seldom, and it shows in other ways. */
static void judge(struct cs_trust *trust, struct cs_file *file)
{
	unsigned int nr = file->contradictions;

	if (nr && !file->verdict &&
	    (2 * nr >= file->uses ||
	     (nr > 4 * trust->faults && (nr >= 3 || 32 * nr >= file->uses))))
		file->verdict = ++trust->nr_verdicts;
}

static int compare_files(const void *left, const void *right)
{
	const struct cs_doubt *a = left, *b = right;

	return etm_compare((uintptr_t)a->file, (uintptr_t)b->file);
}

static void tally(struct cs_trust *trust, const struct etm_path *path)
{
	const struct cs_doubt *blamed = NULL;
	bool faulty = false;

	etm_array__for_each(&path->runs, run) {
		if (run->how == ETM_END_MISMATCH || run->how == ETM_END_STALE) {
			blamed = blamed ?: culprit(trust, run);
			faulty |= !blamed;
		} else if (run->how == ETM_END_DAMAGED) {
			trust->faults++;
			return;
		}
	}
	trust->faults += faulty;
	if (blamed && blamed->process)
		blame_loss(trust, blamed);
	else if (blamed)
		blamed->file->contradictions++;

	etm_array__sort(&trust->doubts, compare_files);
	for (size_t i = 0; i < trust->doubts.nr; i++) {
		if (!i || trust->doubts.at[i].file != trust->doubts.at[i - 1].file)
			trust->doubts.at[i].file->uses++;
	}
}

/* Decode @chunk under the verdicts that apply to it, and count what is new in its evidence. */
static int try_chunk(struct cs_trust *trust, cs_decode_t decode, void *data,
		     struct cs_stream *stream, struct cs_chunk *chunk, struct etm_path *path,
		     struct trial **trial)
{
	int err;

	/* An AUX sample's chunks are gone with the next sample, and so are decoded only once. */
	if (stream->memory || !hashmap__find(&trust->chunks, chunk, trial))
		*trial = NULL;
	trust->horizon = *trial && (*trial)->used ? (*trial)->horizon : trust->nr_verdicts;
	trust->doubts.nr = 0;
	err = decode(data, stream, chunk, path);
	if (err || (*trial && (*trial)->horizon == trust->horizon) ||
	    (!trust->doubts.nr && !trust->images->quiet))
		return err;

	tally(trust, path);
	if (!stream->memory && trust->doubts.nr) {
		*trial = cs_hashmap__findnew(&trust->chunks, (long)chunk, sizeof(**trial));
		if (!*trial)
			return -ENOMEM;
		(*trial)->horizon = trust->horizon;
	}
	return trust->images->err;
}

static int survey(struct cs_trust *trust, cs_decode_t decode, void *data)
{
	struct etm_path path = {};
	size_t total = 0, step;
	struct trial *trial;
	struct cs_file *file;
	int err = 0;

	etm_array__for_each(&trust->rec->cpus, cpu)
		total += (*cpu)->stream.chunks.nr;
	step = total / SURVEY_CHUNKS + 1;

	trust->surveyed = true;
	trust->images->quiet = true;
	etm_array__for_each(&trust->rec->cpus, cpu) {
		struct cs_stream *stream = &(*cpu)->stream;

		for (size_t i = 0; !err && !session_done() && i < stream->chunks.nr; i += step)
			err = try_chunk(trust, decode, data, stream, &stream->chunks.at[i], &path,
					&trial);
	}
	trust->images->quiet = false;
	etm_path__exit(&path);

	list_for_each_entry(file, &trust->images->files, node)
		judge(trust, file);
	return err;
}

int cs_trust__decode(struct cs_trust *trust, cs_decode_t decode, void *data,
		     struct cs_stream *stream, struct cs_chunk *chunk, struct etm_path *path)
{
	for (;;) {
		struct trial *trial;
		int err = try_chunk(trust, decode, data, stream, chunk, path, &trial);
		unsigned int horizon = trust->horizon;

		if (err || !trust->doubts.nr || (trial && trial->used))
			return err;

		if (trust->surveyed) {
			etm_array__for_each(&trust->doubts, doubt)
				judge(trust, doubt->file);
		} else {
			err = survey(trust, decode, data);
			if (err)
				return err;
		}
		if (horizon == trust->nr_verdicts) {
			if (trial)
				trial->used = true;
			return 0;
		}
	}
}
