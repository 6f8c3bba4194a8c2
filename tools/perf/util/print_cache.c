// SPDX-License-Identifier: GPL-2.0
#include "print_cache.h"

#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>

#include "branch.h"
#include "names-epoch.h"
#include "print_brstack.h"
#include "sample.h"

#define BUCKET_BITS	15
#define STORE_SIZE	SZ_16M
#define MAX_TEXT	SZ_4K
#define NO_BLANK	0xffff

/* No sample has all flags, so this tells the key of an entry from that of a sample. */
#define ENTRY_FLAGS	~0U

struct line_key {
	const struct evsel *evsel;
	u64 ip, addr, period;
	unsigned long epoch;
	u32 pid, tid, cpu, flags;
	u16 misc;
	u8 cpumode;
};

/**
 * struct cached_line - the text of a sample.
 * @key: which samples it is for.
 * @older: the offset in the store of the next line of its bucket, or 0.
 * @len: of @text.
 * @blank: where in @text that is, or NO_BLANK.
 * @text: has no terminator.
 */
struct cached_line {
	struct line_key key;
	u32 older;
	u16 len;
	u16 blank;
	char text[];
};

/**
 * struct print_cache - the cache.
 * @fill: prints what belongs in a blank.
 * @wanted: the bucket of @next, if that has been missed before; else NULL.
 * @next: the line to be kept, without its text.
 * @draft: takes the text...
 * @text: ...to here...
 * @len: ...and says how long it is.
 * @store: the lines, one after another. When it is full, they are all dropped.
 * @used: how much of it is taken; 0 until @buckets have been cleared for use.
 * @buckets: by the top of the hash, the offset of the newest line.
 * @missed: likewise, the bottom of the hash of the last sample that was not found.
 */
struct print_cache {
	print_blank_fn fill;
	u32 *wanted;
	struct cached_line *next;
	FILE *draft;
	char *text;
	size_t len;
	void *store;
	size_t used;
	u32 buckets[1 << BUCKET_BITS];
	u16 missed[1 << BUCKET_BITS];
};

/* The next line is put together at the start of the store, so no other's offset is 0. */
#define STORE_START	sizeof(struct cached_line)

struct print_cache *print_cache__new(print_blank_fn fill)
{
	struct print_cache *cache = zalloc(sizeof(*cache));

	if (!cache)
		return NULL;

	cache->store = malloc(STORE_SIZE);
	cache->draft = open_memstream(&cache->text, &cache->len);
	if (!cache->store || !cache->draft) {
		print_cache__delete(cache);
		return NULL;
	}
	__fsetlocking(cache->draft, FSETLOCKING_BYCALLER);
	cache->fill = fill;
	cache->next = cache->store;
	return cache;
}

void print_cache__delete(struct print_cache *cache)
{
	if (!cache)
		return;

	if (cache->draft)
		fclose(cache->draft);
	free(cache->text);
	free(cache->store);
	free(cache);
}

static struct line_key key_of(const struct perf_sample *sample)
{
	return (struct line_key){
		.epoch = names_epoch(),
		.evsel = sample->evsel,
		.ip = sample->ip,
		.addr = sample->addr,
		.period = sample->period,
		.pid = sample->pid,
		.tid = sample->tid,
		.cpu = sample->cpu,
		.flags = sample->flags,
		.misc = sample->misc,
		.cpumode = sample->cpumode,
	};
}

static bool is_key_of(const struct line_key *key, const struct perf_sample *sample)
{
	return key->ip == sample->ip && key->addr == sample->addr &&
	       key->period == sample->period && key->evsel == sample->evsel &&
	       key->pid == sample->pid && key->tid == sample->tid && key->cpu == sample->cpu &&
	       key->flags == sample->flags && key->misc == sample->misc &&
	       key->cpumode == sample->cpumode;
}

static u32 hash_of(const struct perf_sample *sample, u64 epoch)
{
	u64 rest = (sample->period << 40) + (epoch << 24) + sample->addr;

	return (sample->ip * GOLDEN_RATIO_64 + rest + ((u64)sample->tid << 32) +
		((u64)sample->cpu << 52)) * GOLDEN_RATIO_64 >> 32;
}

static noinline void empty(struct print_cache *cache)
{
	memset(cache->buckets, 0, sizeof(cache->buckets));
	memset(cache->missed, 0, sizeof(cache->missed));
	cache->used = STORE_START;
}

/* Samples that never repeat, as when the period varies, should cost next to nothing. */
static noinline void note_miss(struct print_cache *cache, const struct perf_sample *sample,
			       u32 bucket, u16 hash)
{
	if (cache->missed[bucket] == hash) {
		cache->wanted = &cache->buckets[bucket];
		cache->next->key = key_of(sample);
		cache->next->blank = NO_BLANK;
	}
	cache->missed[bucket] = hash;
}

const struct cached_line *print_cache__find(struct print_cache *cache,
					    const struct perf_sample *sample)
{
	unsigned long epoch = names_epoch();
	u32 hash = hash_of(sample, epoch), bucket = hash >> (32 - BUCKET_BITS);
	const struct cached_line *line;

	cache->wanted = NULL;
	/* A key does not say where these are, or how they got there. */
	if (!sample->ip || sample->machine_pid || sample->callchain || sample->branch_stack)
		return NULL;
	if (!cache->used)
		empty(cache);

	for (u32 at = cache->buckets[bucket]; at; at = line->older) {
		line = cache->store + at;
		if (line->key.epoch != epoch)
			break;
		if (is_key_of(&line->key, sample))
			return line;
	}
	note_miss(cache, sample, bucket, hash);
	return NULL;
}

void print_cache__fprintf(const struct print_cache *cache, const struct cached_line *line,
			  struct perf_sample *sample, FILE *fp)
{
	size_t done = 0;

	if (line->blank != NO_BLANK) {
		done = line->blank;
		fwrite_unlocked(line->text, 1, done, fp);
		cache->fill(sample, fp);
	}
	fwrite_unlocked(line->text + done, 1, line->len - done, fp);
}

FILE *print_cache__draft(struct print_cache *cache)
{
	if (!cache || !cache->wanted)
		return NULL;

	rewind(cache->draft);
	return cache->draft;
}

bool print_cache__leave_blank(struct print_cache *cache, FILE *fp)
{
	if (!cache || fp != cache->draft)
		return false;

	if (fflush(fp))
		cache->wanted = NULL;
	cache->next->blank = cache->len;
	return true;
}

void print_cache__keep(struct print_cache *cache)
{
	u32 *bucket = cache->wanted;
	struct cached_line *line;
	size_t size;

	cache->wanted = NULL;
	if (!bucket || fflush(cache->draft) || ferror(cache->draft) || cache->len > MAX_TEXT)
		return;

	size = PERF_ALIGN(sizeof(*line) + cache->len, __alignof__(*line));
	if (cache->used + size > STORE_SIZE)
		empty(cache);

	line = cache->store + cache->used;
	*line = *cache->next;
	line->older = *bucket;
	line->len = cache->len;
	memcpy(line->text, cache->text, cache->len);
	*bucket = cache->used;
	cache->used += size;
}

void print_cache__fprintf_stack(struct print_cache *cache, struct perf_sample *sample,
				struct thread *thread, u8 cpumode, print_ends_fn print, FILE *fp)
{
	struct branch_entry *entry = perf_sample__branch_entries(sample);
	/* The sample's own mode says whose machine it is. */
	struct perf_sample key = {
		.evsel = sample->evsel,
		.pid = sample->pid,
		.tid = sample->tid,
		.machine_pid = sample->machine_pid,
		.flags = ENTRY_FLAGS,
		.misc = sample->cpumode,
		.cpumode = cpumode,
	};

	for (u64 i = 0; i < sample->branch_stack->nr; i++, entry++) {
		const struct cached_line *line;

		key.ip = entry->from;
		key.addr = entry->to;
		line = cache ? print_cache__find(cache, &key) : NULL;
		if (line) {
			print_cache__fprintf(cache, line, &key, fp);
		} else {
			FILE *draft = print_cache__draft(cache);

			if (draft) {
				print(entry, sample->evsel, thread, cpumode, draft);
				print_cache__keep(cache);
			}
			print(entry, sample->evsel, thread, cpumode, fp);
		}
		branch_entry__fprintf_flags(entry, fp);
	}
}
