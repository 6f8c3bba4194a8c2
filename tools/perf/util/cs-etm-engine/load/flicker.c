// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/cs-etm-engine/recording/recording.h"
#include "util/etm-decoder/scan.h"
#include "flicker.h"

/* About this much is scanned, from all over the trace. */
#define SURVEY_BYTES	(256 * 1024)

/* User code leaves the trace only by an exception. Kernel code can in ways that a scan misses. */
static bool restarts(struct etm_scan *scan)
{
	bool user = false, running = false;
	struct etm_sign sign;

	while (etm_scan__next(scan, &sign)) {
		running |= user && sign.ran;
		if (sign.type == ETM_SIGN_TRACE_ON && running)
			return true;
		if (sign.type == ETM_SIGN_CONTEXT)
			user = !sign.context.el;
		if (sign.type == ETM_SIGN_EXCEPTION || sign.type == ETM_SIGN_OVERFLOW)
			user = running = false;
	}
	return false;
}

int cs_flicker__look(struct cs_recording *rec)
{
	struct cs_reader reader = {};
	size_t total = 0, step, at = 0;
	int err = 0;

	etm_array__for_each(&rec->cpus, cpu) {
		etm_array__for_each(&(*cpu)->stream.chunks, chunk)
			total += chunk->size;
	}
	step = total / SURVEY_BYTES + 1;

	etm_array__for_each(&rec->cpus, cpu) {
		const struct cs_stream *stream = &(*cpu)->stream;

		for (; !err && !rec->flickers && at < stream->chunks.nr; at += step) {
			const struct cs_chunk *chunk = &stream->chunks.at[at];
			struct etm_scan scan;
			const u8 *bytes;

			err = cs_stream__read(stream, chunk, chunk->size, rec, &reader, &bytes);
			if (err)
				break;
			etm_scan__init(&scan, &(*cpu)->unit, bytes, chunk->size);
			rec->flickers = restarts(&scan);
		}
		at -= min(at, stream->chunks.nr);
	}
	cs_reader__exit(&reader);
	return err;
}
