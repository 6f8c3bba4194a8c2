// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/cs-etm-engine/recording/recording.h"
#include "util/data.h"
#include "util/etm-decoder/scan.h"
#include "util/session.h"
#include "flicker.h"

/* A strobe shows everywhere, so about this much is scanned, from all over the trace. */
#define SURVEY_BYTES	(256 * 1024)

/* A sink can lose the last bytes before a stop. It does not at so many stops, nor at one in so few. */
#define MIN_EARLY_STOPS	3
#define EARLY_SHARE	64

/**
 * struct signs - what a survey has seen.
 * @restarted: user code went on after a Trace On, with no exception before it.
 * @stops: the chunks at whose end the driver stopped the unit.
 * @early: those of them that end in user code, where no driver runs.
 */
struct signs {
	bool restarted;
	size_t stops, early;
};

/* User code leaves the trace only by an exception. Kernel code can in ways that a scan misses. */
static void scan_chunk(struct signs *signs, struct etm_scan *scan, bool stops)
{
	bool user = false, running = false;
	struct etm_sign sign;

	while (etm_scan__next(scan, &sign)) {
		running |= user && sign.ran;
		signs->restarted |= sign.type == ETM_SIGN_TRACE_ON && running;
		if (sign.type == ETM_SIGN_CONTEXT)
			user = !sign.context.el;
		if (sign.type == ETM_SIGN_EXCEPTION || sign.type == ETM_SIGN_OVERFLOW)
			user = running = false;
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
	pr_debug(CS_PREFIX "Of %zu stops of the trace that were scanned, %zu are in user code.\n",
		 signs.stops, signs.early);
	rec->flickers = signs.restarted ||
			signs.early >= max_t(size_t, MIN_EARLY_STOPS, signs.stops / EARLY_SHARE);
	return err;
}
