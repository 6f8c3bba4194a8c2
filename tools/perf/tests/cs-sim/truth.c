// SPDX-License-Identifier: GPL-2.0
#include "options.h"
#include "truth.h"

static VEC(struct { int cpu; bool lost; }) syncs;
static VEC(struct sample *) samples;
static bool any_lost;
static FILE *path, *counts, *maps;

void truth__open(void)
{
	if (opt.depth > HISTORY_SIZE)
		die("--depth is %d at most", HISTORY_SIZE);
	maps = xfopen(join(opt.output, ".maps"), "w");
	if (opt.path)
		path = xfopen(join(opt.output, ".path"), "w");
	if (opt.path && opt.cycle_counts)
		counts = xfopen(join(opt.output, ".counts"), "w");
}

u32 truth__new_sync(int cpu)
{
	vec_push(&syncs, cpu);
	return syncs.nr - 1;
}

void truth__lose_sync(u32 sync)
{
	syncs.at[sync].lost = true;
	any_lost = true;
}

struct sample *truth__new_sample(const struct history *history)
{
	struct sample *sample = xzalloc(sizeof(*sample));

	sample->history = history;
	sample->count = history->count;
	sample->cut = history->cut;
	sample->stretches = history->stretches.nr;
	for (u64 back = 1; back <= MIN(opt.depth, history->count); back++)
		*vec_push(&sample->branches) = history->ring[(history->count - back) % HISTORY_SIZE];
	vec_push(&samples, sample);
	return sample;
}

u64 truth__nr_samples(void)
{
	return samples.nr;
}

void truth__path(u32 tid, int cpu, u64 from, u64 to, const char *kind)
{
	fprintf(path, "%u %d %" PRIx64 " %" PRIx64 " %s\n", tid, cpu, from, to, kind);
}

void truth__count(u32 tid, int cpu, u64 end, u64 instructions, u64 cycles)
{
	if (counts)
		fprintf(counts, "%u %d %" PRIx64 " %" PRIu64 " %" PRIu64 "\n",
			tid, cpu, end, instructions, cycles);
}

void truth__mapping(int tid, u64 time, const struct mapping *map)
{
	fprintf(maps, "%d %" PRIu64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %s\n",
		tid, time, map->start, map->size, map->offset, map->name);
}

static bool can_start_from(const struct sample *sample, u32 sync)
{
	if (opt.aux_sample)
		return sync >= sample->oldest_sync &&
		       (syncs.at[sync].cpu == sample->cpu || opt.mode == MODE_PER_THREAD);
	return !syncs.at[sync].lost;
}

/* The oldest branch from which the file's trace runs unbroken to the sample. */
static u64 first_recoverable(const struct sample *sample)
{
	u64 first = sample->count;

	if (!any_lost && !opt.aux_sample)
		return sample->cut;
	for (u64 i = sample->stretches; i-- && first > sample->cut;) {
		if (!can_start_from(sample, sample->history->stretches.at[i].sync))
			break;
		first = sample->history->stretches.at[i].first;
	}
	return MAX(first, sample->cut);
}

static void write_sample(const struct sample *sample, FILE *truth, FILE *calls, FILE *facts)
{
	u64 first = first_recoverable(sample);
	size_t seen = 0;
	char key[64];

	snprintf(key, sizeof(key), "%u %" PRIu64 " %" PRIx64, sample->tid, sample->time, sample->ip);

	fprintf(truth, "%s %" PRIu64, key, sample->count - first);
	vec_for_each(branch, &sample->branches) {
		fprintf(truth, " %" PRIx64 "/%" PRIx64, branch->from, branch->to);
		if (opt.cycle_counts)
			fprintf(truth, "/%" PRIu64, branch->cycles);
	}
	fputc('\n', truth);

	fputs(key, calls);
	vec_for_each(frame, &sample->callers)
		fprintf(calls, " %" PRIx64, frame->address);
	fputc('\n', calls);

	while (seen < sample->callers.nr && first < sample->count &&
	       sample->callers.at[seen].branch > first)
		seen++;
	fprintf(facts, "%s %d %" PRIx64 " %zu\n", key, sample->cpu, sample->address, seen);
}

void truth__close(void)
{
	FILE *truth = xfopen(join(opt.output, ".truth"), "w");
	FILE *calls = xfopen(join(opt.output, ".calls"), "w");
	FILE *facts = xfopen(join(opt.output, ".samples"), "w");

	vec_for_each(sample, &samples) {
		/* Its record can be lost, or the recording end while a CPU is in its handler. */
		if ((*sample)->time)
			write_sample(*sample, truth, calls, facts);
	}
	xfclose(truth);
	xfclose(calls);
	xfclose(facts);
	xfclose(maps);
	if (path)
		xfclose(path);
	if (counts)
		xfclose(counts);
}
