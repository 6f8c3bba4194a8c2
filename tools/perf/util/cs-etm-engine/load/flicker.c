// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/cs-etm-engine/recording/recording.h"
#include "util/data.h"
#include "util/etm-decoder/scan.h"
#include "util/session.h"
#include "flicker.h"

/* A strobe shows everywhere, so about this much is scanned, from all over the trace. */
#define SURVEY_BYTES	(256 * 1024)

/* Damage can feign a sign, but not so many. A sink may lose its last bytes, at one stop in so many. */
#define MIN_SIGNS	3
#define EARLY_SHARE	64

/**
 * struct signs - what a survey has seen.
 * @restarted: user code went on after a Trace On, with no exception before it.
 * @midway: how often kernel code did, at no vector and with no sync point.
 * @stops: the chunks at whose end the driver stopped the unit.
 * @early: those of them that end in user code, where no driver runs.
 */
struct signs {
	bool restarted;
	size_t midway;
	size_t stops, early;
};

static void scan_chunk(struct signs *signs, struct etm_scan *scan, bool stops)
{
	bool user = false, running = false, begun = false;
	struct etm_sign sign;

	while (etm_scan__next(scan, &sign)) {
		running |= user && sign.ran;
		if (sign.type == ETM_SIGN_TRACE_ON) {
			signs->restarted |= running;
			signs->midway += begun && etm_scan__resumes_midway(scan);
		} else if (sign.type == ETM_SIGN_CONTEXT) {
			user = !sign.context.el;
			begun = true;
		} else if (sign.type == ETM_SIGN_EXCEPTION || sign.type == ETM_SIGN_OVERFLOW) {
			user = running = false;
			begun &= sign.type != ETM_SIGN_OVERFLOW;
		}
	}
	signs->stops += stops;
	signs->early += stops && !scan->damaged && user && (running || sign.ran);
}

/* A snapshot ends wherever it was copied, and so may trace that no AUX record describes. */
static bool ends_at_stop(const struct cs_recording *rec, const struct cs_chunk *chunk)
{
	return !chunk->joined && !chunk->gap_after && chunk->ceiling != CS_TIME_MAX && !rec->snapshot;
}

int cs_flicker__look(struct cs_recording *rec)
{
	struct cs_reader reader = {};
	size_t total = 0, step, at = 0;
	struct signs signs = {};
	int err = 0;

	if (rec->flickers)
		return 0;

	etm_array__for_each(&rec->cpus, cpu) {
		etm_array__for_each(&(*cpu)->stream.chunks, chunk)
			total += chunk->size;
	}
	/* A file that was cut off has lost the options that name a filter, which may seldom show. */
	step = rec->session->data->is_cut ? 1 : total / SURVEY_BYTES + 1;

	etm_array__for_each(&rec->cpus, cpu) {
		const struct cs_stream *stream = &(*cpu)->stream;

		for (; !err && !signs.restarted && at < stream->chunks.nr; at += step) {
			const struct cs_chunk *chunk = &stream->chunks.at[at];
			struct etm_scan scan;
			const u8 *bytes;

			err = session_done() ? -EINTR :
			      cs_stream__read(stream, chunk, chunk->size, rec, &reader, &bytes);
			if (err)
				break;
			etm_scan__init(&scan, &(*cpu)->unit, bytes, chunk->size);
			scan_chunk(&signs, &scan, ends_at_stop(rec, chunk));
		}
		at -= min(at, stream->chunks.nr);
	}
	cs_reader__exit(&reader);
	rec->flickers = signs.restarted || signs.midway >= MIN_SIGNS ||
			signs.early >= max_t(size_t, MIN_SIGNS, signs.stops / EARLY_SHARE);
	if (rec->flickers)
		pr_debug(CS_PREFIX "The trace is strobed or filtered, though the file does not say so.\n");
	return err;
}
