// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/session.h"
#include "trust.h"

/* About 8 MiB of trace. */
#define SURVEY_CHUNKS	2048

/* A file that so many chunks have run through, and none contradicted, is believed. */
#define ENOUGH_TRIALS	1024

struct trial {
	bool tallied;		/* the chunk's evidence was counted, with @horizon */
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
	etm_array__free(&trust->doubts);
	etm_path__exit(&trust->path);
}

/* The last loss to begin by the start of @when, or else the first during it, since @born. */
static const struct cs_span *loss_since(struct cs_trust *trust, u64 born, struct cs_span when)
{
	/* A thread's records go to the buffer of whichever CPU it is on. */
	const struct cs_timeset *set = &trust->rec->anywhere.sets[CS_TIMES_LOST_RECORDS];
	const struct cs_span *losses = set->list.at;
	size_t nr = set->list.nr, first = etm_bisect(i, 0, nr, losses[i].to < born);
	size_t begun = etm_bisect(i, first, nr, losses[i].from <= when.from);

	if (begun > first)
		return &losses[begun - 1];
	return first < nr && losses[first].from <= when.to ? &losses[first] : NULL;
}

static const struct cs_span *loss_for(struct cs_trust *trust, const struct cs_request *request)
{
	return request->mapping ? loss_since(trust, request->mapping->born, request->when) : NULL;
}

bool cs_trust__doubts_mapping(struct cs_trust *trust, const struct cs_request *request)
{
	return loss_for(trust, request);
}

bool cs_trust__doubts(struct cs_trust *trust, const struct cs_request *request)
{
	const struct cs_file *file = cs_images__file_of(request->region);

	return (file->unproven && (file->contradictions || file->uses < ENOUGH_TRIALS)) ||
	       loss_for(trust, request);
}

static bool is_outdated(const struct cs_trust *trust, const struct cs_request *request,
			unsigned int horizon)
{
	struct outdated_list *outdated;

	if (!hashmap__find(&trust->outdated, request->process, &outdated))
		return false;

	etm_array__for_each(&outdated->list, item) {
		if (item->verdict <= horizon && request->mapping->born <= item->loss.to &&
		    request->when.to >= item->loss.from)
			return true;
	}
	return false;
}

enum cs_verdict cs_trust__ask(struct cs_trust *trust, const struct cs_request *request,
			      unsigned int horizon)
{
	const struct cs_span *loss = loss_for(trust, request);
	struct cs_doubt doubt = {
		.start = request->region->start,
		.size = request->region->image->size,
		.context = *request->context,
		.file = cs_images__file_of(request->region),
		.process = loss ? request->process : NULL,
		.loss = loss ? *loss : (struct cs_span){},
	};

	if (doubt.file->verdict && doubt.file->verdict <= horizon)
		return CS_VERDICT_FILE;
	if (loss && is_outdated(trust, request, horizon))
		return CS_VERDICT_MAPPING;

	if (trust->trying && etm_array__add(&trust->doubts, doubt))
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

/* Count the evidence of @chunk under the verdicts so far, unless that has been done. */
static void try_chunk(struct cs_trust *trust, cs_decode_t decode, void *data,
		      const struct cs_cpu *cpu, const struct cs_chunk *chunk, struct trial *trial)
{
	struct cs_images *images = trust->images;
	int err;

	trust->doubts.nr = 0;
	if (trial->tallied && trial->horizon == trust->nr_verdicts)
		return;

	trial->tallied = true;
	trial->horizon = trust->nr_verdicts;
	trust->trying = images->quiet = true;
	err = decode(data, cpu, chunk, trial->horizon, &trust->path);
	trust->trying = images->quiet = false;
	images->err = images->err ?: err;
	if (!images->err)
		tally(trust, &trust->path);
}

static struct trial *trial_of(struct cs_trust *trust, const struct cs_chunk *chunk)
{
	struct trial *trial = cs_hashmap__findnew(&trust->chunks, (long)chunk, sizeof(*trial));

	if (!trial)
		trust->images->err = -ENOMEM;
	return trial;
}

static void survey(struct cs_trust *trust, cs_decode_t decode, void *data)
{
	size_t total = 0, step;
	struct cs_file *file;

	etm_array__for_each(&trust->rec->cpus, cpu)
		total += (*cpu)->stream.chunks.nr;
	step = total / SURVEY_CHUNKS + 1;

	etm_array__for_each(&trust->rec->cpus, cpu) {
		for (size_t i = 0; i < (*cpu)->stream.chunks.nr; i += step) {
			const struct cs_chunk *chunk = &(*cpu)->stream.chunks.at[i];
			struct trial *trial = trial_of(trust, chunk);

			if (trust->images->err || session_done())
				return;
			try_chunk(trust, decode, data, *cpu, chunk, trial);
		}
	}
	list_for_each_entry(file, &trust->images->files, node)
		judge(trust, file);
}

unsigned int cs_trust__try(struct cs_trust *trust, cs_decode_t decode, void *data,
			   const struct cs_cpu *cpu, const struct cs_chunk *chunk)
{
	/* An AUX sample's chunks are gone with the next sample, and so are decoded only once. */
	struct trial once = {}, *trial = trust->rec->aux_samples ? &once : trial_of(trust, chunk);

	if (!trust->surveyed) {
		trust->surveyed = true;
		survey(trust, decode, data);
	}
	while (!trust->images->err && !trial->used) {
		try_chunk(trust, decode, data, cpu, chunk, trial);
		etm_array__for_each(&trust->doubts, doubt)
			judge(trust, doubt->file);
		trial->used = trial->horizon == trust->nr_verdicts;
	}
	return trial ? trial->horizon : 0;
}
