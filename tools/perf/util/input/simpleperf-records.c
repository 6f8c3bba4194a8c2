// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "util/auxtrace.h"
#include "util/compress.h"
#include "util/cs-etm.h"
#include "util/event.h"
#include "util/session.h"
#include "simpleperf-file.h"

#define FIRST_PRIVATE_TYPE	32768
/* The IDs of events that were opened later: a count, then pairs of event index and ID. */
#define PRIVATE_EVENT_ID	32774

#define ZSTD_MAGIC		"\x28\xb5\x2f\xfd"
/* Room for one AUX buffer. Only the pages that it fills are used. */
#define UNPACKED_SIZE		SZ_512M

#ifdef HAVE_ZSTD_SUPPORT
#define HAVE_ZSTD		true
#else
#define HAVE_ZSTD		false
#endif

static const char damaged[] = "its records are damaged";

/* perf needs AUXTRACE_INFO before the trace, and a pipe needs it before all else. */
enum pass {
	PASS_INFO,
	PASS_INFO_DONE,
	PASS_OTHERS,
};

/**
 * struct copier - the state between records.
 * @file: the conversion.
 * @event: an aligned copy of the record at hand.
 * @pass: which records to copy.
 * @zstd: the stream that runs through the compressed records.
 * @pending: what it has given that is not yet a whole record.
 * @unpacked: UNPACKED_SIZE bytes, once they are needed.
 */
struct copier {
	struct simpleperf_file *file;
	union perf_event *event;
	enum pass pass;
	struct zstd_data zstd;
	struct strbuf pending;
	char *unpacked;
};

/* Copy the next record of @from to @copier->event, if it is whole. */
static bool take_record(struct copier *copier, struct simpleperf_bytes *from)
{
	struct perf_event_header header;

	if (from->size < sizeof(header))
		return false;

	memcpy(&header, from->at, sizeof(header));
	if (header.size < sizeof(header) || header.size > from->size)
		return false;

	memcpy(copier->event, simpleperf_bytes__take(from, header.size), header.size);
	return true;
}

static void add_event_ids(struct spool *spool, const union perf_event *event)
{
	const u64 *words = (const u64 *)(&event->header + 1);
	size_t nr_words = (event->header.size - sizeof(event->header)) / sizeof(*words);

	for (size_t i = 1; i + 1 < nr_words; i += 2) {
		if (words[i] < spool->nr_events)
			spool__append(spool, &spool->events[words[i]].ids, &words[i + 1], sizeof(u64));
	}
}

/* Each CPU's block has its magic, number and count of values, from version 1 on. */
static void count_cpus(struct simpleperf_file *file, const struct perf_record_auxtrace_info *info)
{
	size_t nr_words = (info->header.size - sizeof(*info)) / sizeof(u64);

	if (info->type != PERF_AUXTRACE_CS_ETM || !nr_words || !info->priv[CS_HEADER_VERSION])
		return;

	for (size_t at = CS_HEADER_VERSION_MAX; at + CS_ETM_COMMON_BLK_MAX_V1 <= nr_words;
	     at += CS_ETM_COMMON_BLK_MAX_V1 + (u16)info->priv[at + CS_ETM_NR_TRC_PARAMS]) {
		file->nr_cpus++;
		file->last_cpu = max_t(u32, file->last_cpu, (u16)info->priv[at + CS_ETM_CPU]);
	}
}

/* Copy @copier->event, which has nothing to follow it. */
static const char *copy_plain(struct copier *copier)
{
	const union perf_event *event = copier->event;
	struct spool *spool = &copier->file->spool;
	u32 type = event->header.type;

	if (type == PERF_RECORD_AUXTRACE || type == PERF_RECORD_COMPRESSED)
		return damaged;

	if (type == PERF_RECORD_AUXTRACE_INFO && copier->pass == PASS_INFO) {
		if (perf_event__too_small(event, NULL))
			return damaged;
		count_cpus(copier->file, &event->auxtrace_info);
		spool__add_record(spool, &event->header);
		copier->pass = PASS_INFO_DONE;
	}
	if (type == PERF_RECORD_AUXTRACE_INFO || copier->pass != PASS_OTHERS)
		return NULL;

	if (type == PRIVATE_EVENT_ID)
		add_event_ids(spool, event);
	else if (type < FIRST_PRIVATE_TYPE)
		spool__add_record(spool, &event->header);
	return NULL;
}

/* Replace @bytes with what they give as the next part of the stream @zstd. */
static const char *unpack(struct copier *copier, struct zstd_data *zstd,
			  struct simpleperf_bytes *bytes)
{
	if (!HAVE_ZSTD)
		return "it is compressed, and perf was built without zstd";

	copier->unpacked = copier->unpacked ?: malloc(UNPACKED_SIZE);
	if (!copier->unpacked)
		return "there is not enough memory to decompress it";

	bytes->size = zstd_decompress_stream(zstd, (void *)bytes->at, bytes->size, copier->unpacked,
					     UNPACKED_SIZE);
	bytes->at = copier->unpacked;
	return bytes->size == UNPACKED_SIZE ? damaged : NULL;
}

static const char *copy_compressed(struct copier *copier)
{
	const struct perf_record_compressed *packed = &copier->event->pack;
	struct simpleperf_bytes bytes = { packed->data, packed->header.size - sizeof(*packed) };
	const char *fault = unpack(copier, &copier->zstd, &bytes);
	struct strbuf *pending = &copier->pending;

	if (fault)
		return fault;

	spool__append(&copier->file->spool, pending, bytes.at, bytes.size);
	bytes = (struct simpleperf_bytes){ pending->buf, pending->len };
	while (!fault && take_record(copier, &bytes))
		fault = copy_plain(copier);

	memmove(pending->buf, bytes.at, bytes.size);
	pending->len = bytes.size;
	return fault;
}

/* With -z, each buffer of trace is compressed on its own. */
static const char *copy_trace(struct copier *copier, struct simpleperf_bytes *from)
{
	struct perf_record_auxtrace *record = &copier->event->auxtrace;
	struct spool *spool = &copier->file->spool;
	struct simpleperf_bytes trace = { .size = record->size };
	const u64 padding = 0;

	if (record->header.size < sizeof(*record))
		return damaged;

	trace.at = simpleperf_bytes__take(from, record->size);
	if (!trace.at)
		return damaged;
	if (copier->pass != PASS_OTHERS)
		return NULL;

	if (trace.size > strlen(ZSTD_MAGIC) && !memcmp(trace.at, ZSTD_MAGIC, strlen(ZSTD_MAGIC))) {
		struct zstd_data zstd = {};
		const char *fault = unpack(copier, &zstd, &trace);

		zstd_fini(&zstd);
		if (fault || !trace.size)
			return fault ?: damaged;
	}

	record->size = PERF_ALIGN(trace.size, PERF_AUXTRACE_RECORD_ALIGNMENT);
	if (copier->file->system_wide)
		record->tid = -1;
	spool__add_record(spool, &record->header);
	spool__add_data(spool, trace.at, trace.size);
	spool__add_data(spool, &padding, record->size - trace.size);
	return NULL;
}

static const char *copy_section(struct copier *copier, struct simpleperf_bytes from, enum pass pass)
{
	const char *fault = NULL;

	copier->pass = pass;
	while (!fault && copier->pass == pass && from.size && !copier->file->spool.err) {
		if (!take_record(copier, &from))
			fault = damaged;
		else if (copier->event->header.type == PERF_RECORD_COMPRESSED)
			fault = copy_compressed(copier);
		else if (copier->event->header.type == PERF_RECORD_AUXTRACE)
			fault = copy_trace(copier, &from);
		else
			fault = copy_plain(copier);
	}
	if (!fault && !from.size && copier->pending.len)
		fault = damaged;

	zstd_fini(&copier->zstd);
	strbuf_release(&copier->pending);
	return fault;
}

const char *simpleperf__copy_records(struct simpleperf_file *file,
				     struct simpleperf_bytes init_maps, struct simpleperf_bytes data)
{
	struct copier copier = {
		.file = file,
		.event = malloc(PERF_SAMPLE_MAX_SIZE),
		.pending = STRBUF_INIT,
	};
	const char *fault;

	if (!copier.event)
		return "there is not enough memory";

	fault = copy_section(&copier, data, PASS_INFO) ?:
		copy_section(&copier, init_maps, PASS_OTHERS) ?:
		copy_section(&copier, data, PASS_OTHERS);
	free(copier.unpacked);
	free(copier.event);
	return fault;
}
