// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>

#include "util/cs-etm-engine/recording/recording.h"
#include "cache.h"

/* A walk through a stream uses its current chunk, and looks one ahead and one back. */
#define PATHS_PER_CPU	3
#define SPARE_PATHS	16
#define MAX_BYTES	SZ_128M

void cs_cache__init(struct cs_cache *cache, struct cs_recording *rec)
{
	cache->rec = rec;
	cs_code__init(&cache->code, rec);
	cache->ahead.code = &cache->code;
	cache->ahead.model = &cache->decoder;
	INIT_LIST_HEAD(&cache->recent);
}

static void release(struct cs_path *path)
{
	if (path->chunk)
		path->chunk->path = NULL;
	path->chunk = NULL;
}

static struct cs_path *oldest(struct cs_cache *cache)
{
	return list_last_entry(&cache->recent, struct cs_path, node);
}

static void drop_oldest(struct cs_cache *cache)
{
	struct cs_path *path = oldest(cache);

	release(path);
	list_del(&path->node);
	cache->nr--;
	cache->bytes -= etm_path__memory(&path->path);
	etm_path__exit(&path->path);
	free(path);
}

void cs_cache__exit(struct cs_cache *cache)
{
	cs_ahead__stop(&cache->ahead);
	while (cache->nr)
		drop_oldest(cache);
	cs_reader__exit(&cache->reader);
	etm_decoder__exit(&cache->decoder);
	cs_code__exit(&cache->code);
}

void cs_cache__forget(struct cs_cache *cache, struct cs_stream *stream)
{
	etm_array__for_each(&stream->chunks, chunk) {
		if (chunk->path) {
			list_move_tail(&chunk->path->node, &cache->recent);
			release(chunk->path);
		}
	}
}

static struct cs_path *spare_path(struct cs_cache *cache)
{
	struct cs_path *path;

	/* Samples come from each CPU in turn, so with fewer each would decode a long chunk again. */
	while (cache->bytes > MAX_BYTES && cache->nr > PATHS_PER_CPU + cache->rec->cpus.nr)
		drop_oldest(cache);

	if (cache->nr >= SPARE_PATHS + PATHS_PER_CPU * cache->rec->cpus.nr ||
	    (cache->nr && !oldest(cache)->chunk)) {
		release(oldest(cache));
		return oldest(cache);
	}

	path = zalloc(sizeof(*path));
	if (path) {
		list_add_tail(&path->node, &cache->recent);
		cache->nr++;
	}
	return path;
}

static int decode(struct cs_cache *cache, struct cs_stream *stream, struct cs_chunk *chunk,
		  struct cs_path *path)
{
	struct cs_code_finder finder = {
		.code = &cache->code,
		.cpu = stream->cpu,
		.chunk = chunk,
		.ends_in_sample = stream->memory && !chunk->joined,
	};
	int err = 0;

	cache->bytes -= etm_path__memory(&path->path);
	if (!cs_ahead__take(&cache->ahead, stream, chunk - stream->chunks.at, &path->path))
		err = cs_code_finder__decode(&finder, stream, &cache->reader, &cache->decoder,
					     &path->path) ?: cache->code.images.err;
	cache->bytes += etm_path__memory(&path->path);
	if (err)
		return err;

	cs_dates__init(&path->dates, &cache->rec->clock, chunk, &path->path);
	path->chunk = chunk;
	chunk->path = path;
	return 0;
}

const struct cs_path *cs_cache__get(struct cs_cache *cache, struct cs_stream *stream,
				    size_t index)
{
	static const struct cs_path nothing;
	struct cs_chunk *chunk = &stream->chunks.at[index];

	if (!chunk->path && !cache->err) {
		struct cs_path *path = spare_path(cache);

		cache->err = path ? decode(cache, stream, chunk, path) : -ENOMEM;
	}
	if (!chunk->path)
		return &nothing;

	if (cache->recent.next != &chunk->path->node)
		list_move(&chunk->path->node, &cache->recent);
	return chunk->path;
}
