// SPDX-License-Identifier: GPL-2.0
#include "pipe.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/coresight-pmu.h>
#include <linux/kernel.h>

#include "util/auxtrace.h"
#include "util/auxtrace-marks.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/session.h"
#include "spool.h"

/* No record is larger. */
#define CHUNK_SIZE	PERF_SAMPLE_MAX_SIZE

/**
 * struct reader - the input.
 * @data: where it comes from.
 * @start: what was read before it was known whether the pipe has trace.
 * @event: room for a record.
 * @broken: the pipe ended within a record, or has one that cannot be stepped over.
 * @tracing: the last mark says that the trace is on, so perf record did not finish.
 */
struct reader {
	struct perf_data *data;
	struct strbuf start;
	union perf_event *event;
	bool broken;
	bool tracing;
};

static bool read_exactly(struct reader *reader, void *bytes, size_t size)
{
	return !size || perf_data__read(reader->data, bytes, size) == (ssize_t)size;
}

static bool read_record(struct reader *reader)
{
	struct perf_event_header *header = &reader->event->header;

	if (!read_exactly(reader, header, sizeof(*header)))
		return false;

	reader->broken = header->size < sizeof(*header) ||
			 !read_exactly(reader, header + 1, header->size - sizeof(*header));
	return !reader->broken;
}

/* PMU_MAPPINGS lists each PMU as its type, the size of its name, and the name. */
static bool names_cs_etm(const struct perf_record_header_feature *event, u32 type)
{
	const char *end = (const char *)event + event->header.size, *at = event->data;

	while ((at = memmem(at, end - at, CORESIGHT_ETM_PMU_NAME, sizeof(CORESIGHT_ETM_PMU_NAME)))) {
		if (!memcmp(at - 2 * sizeof(type), &type, sizeof(type)))
			return true;
		at++;
	}
	return false;
}

/*
 * Read the records that perf record puts before AUXTRACE_INFO, which all come
 * at once. Returns 1 if the pipe has CoreSight trace, 0 if not, or -ENOMEM.
 */
static int look_ahead(struct reader *reader)
{
	union perf_event *event = reader->event;
	u32 first_type = PERF_TYPE_MAX;
	bool first_is_cs_etm = false;

	while (read_record(reader)) {
		bool is_first = reader->start.len == sizeof(struct perf_pipe_file_header);

		if (strbuf_add(&reader->start, event, event->header.size))
			return -ENOMEM;
		if (event->header.type >= PERF_RECORD_HEADER_MAX || perf_event__too_small(event, NULL))
			return 0;

		switch (event->header.type) {
		case PERF_RECORD_HEADER_ATTR:
			if (is_first)
				first_type = event->attr.attr.type;
			break;
		case PERF_RECORD_HEADER_FEATURE:
			if (event->feat.feat_id == HEADER_PMU_MAPPINGS)
				first_is_cs_etm = names_cs_etm(&event->feat, first_type);
			break;
		case PERF_RECORD_EVENT_UPDATE:
		case PERF_RECORD_HEADER_BUILD_ID:
		case PERF_RECORD_TIME_CONV:
		case PERF_RECORD_ID_INDEX:
			break;
		case PERF_RECORD_HEADER_TRACING_DATA:
			/* What follows is read from the descriptor, and so cannot be put back. */
			return first_is_cs_etm;
		case PERF_RECORD_AUXTRACE_INFO:
			return event->auxtrace_info.type == PERF_AUXTRACE_CS_ETM;
		default:
			return 0;
		}
	}

	/* The session will say what is wrong with it. */
	return reader->broken ? strbuf_add(&reader->start, event, sizeof(event->header)) : 0;
}

/* Copy what follows a record into @section, or else into the data. */
static bool copy_payload(struct reader *reader, struct spool *spool, struct strbuf *section,
			 u64 size)
{
	while (size && !spool->err) {
		size_t part = min_t(u64, size, CHUNK_SIZE);

		reader->broken = !read_exactly(reader, reader->event, part);
		if (reader->broken)
			return false;

		if (section)
			spool__append(spool, section, reader->event, part);
		else
			spool__add_data(spool, reader->event, part);
		size -= part;
	}
	return true;
}

static void copy_attr(struct spool *spool, const struct perf_record_header_attr *record)
{
	size_t room = record->header.size - sizeof(record->header);
	size_t attr_size = min_t(size_t, record->attr.size ?: PERF_ATTR_SIZE_VER0, room);
	struct spool_event *event = spool__add_event(spool, &record->attr, attr_size);

	if (event)
		spool__append(spool, &event->ids, (const char *)&record->attr + attr_size,
			      round_down(room - attr_size, sizeof(u64)));
}

static void copy_feature(struct spool *spool, const struct perf_record_header_feature *record)
{
	if (record->feat_id >= HEADER_LAST_FEATURE)
		return;

	spool->features[record->feat_id].len = 0;
	spool__append(spool, &spool->features[record->feat_id], record->data,
		      record->header.size - sizeof(*record));
}

/* What a pipe says in records, a file says in its header. */
static void copy_record(struct reader *reader, struct spool *spool)
{
	union perf_event *event = reader->event;
	struct strbuf *features = spool->features;

	reader->broken = event->header.type < PERF_RECORD_HEADER_MAX &&
			 perf_event__too_small(event, NULL);
	if (reader->broken)
		return;

	switch (event->header.type) {
	case PERF_RECORD_HEADER_ATTR:
		copy_attr(spool, &event->attr);
		break;
	case PERF_RECORD_HEADER_FEATURE:
		copy_feature(spool, &event->feat);
		break;
	case PERF_RECORD_HEADER_BUILD_ID:
		spool__append(spool, &features[HEADER_BUILD_ID], event, event->header.size);
		break;
	case PERF_RECORD_HEADER_TRACING_DATA:
		copy_payload(reader, spool, &features[HEADER_TRACING_DATA], event->tracing_data.size);
		break;
	case PERF_RECORD_AUXTRACE:
		spool__add_record(spool, &event->header);
		if (!copy_payload(reader, spool, /*section=*/NULL, event->auxtrace.size))
			spool__drop_trace(spool);
		break;
	default:
		if (auxtrace_marks__is_mark(event))
			reader->tracing = event->header.type == PERF_RECORD_UNTHROTTLE;
		spool__add_record(spool, &event->header);
	}
}

/* The terminal interrupts the writer too, which is how a recording is usually ended. */
static void note_interrupt(int sig __maybe_unused)
{
	static const char text[] = "Reading the rest of the recording. Interrupt again to quit.\n";
	int saved_errno = errno;

	writen(STDERR_FILENO, text, sizeof(text) - 1);
	errno = saved_errno;
}

static int copy_all(struct reader *reader)
{
	struct sigaction once = {
		.sa_handler = note_interrupt,
		.sa_flags = SA_RESETHAND | SA_RESTART,
	}, usual;
	struct spool spool;
	int err;

	spool__init(&spool);
	read_exactly(reader, reader->event, sizeof(struct perf_pipe_file_header));

	sigaction(SIGINT, &once, &usual);
	while (!spool.err && !reader->broken && read_record(reader))
		copy_record(reader, &spool);
	sigaction(SIGINT, &usual, NULL);

	err = spool__use(&spool, reader->data);
	spool__exit(&spool);
	if (!err && (reader->broken || reader->tracing)) {
		pr_warning("WARNING: The piped recording is cut off. Reading what came before the cut.\n");
		reader->data->is_cut = true;
	}
	return err;
}

int perf_data__spool_trace(struct perf_data *data)
{
	struct reader reader = { .data = data, .start = STRBUF_INIT };
	struct perf_pipe_file_header header;
	size_t size;
	int ret;

	if (!read_exactly(&reader, &header, sizeof(header)))
		return 0;

	reader.event = malloc(CHUNK_SIZE);
	ret = reader.event ? strbuf_add(&reader.start, &header, sizeof(header)) : -ENOMEM;
	if (!ret && header.magic == SPOOL_MAGIC && header.size == sizeof(header))
		ret = look_ahead(&reader);

	size = reader.start.len;
	perf_data__unread(data, strbuf_detach(&reader.start, NULL), size);
	if (ret < 0)
		pr_err("Not enough memory to read the input.\n");
	else if (ret)
		ret = copy_all(&reader);
	free(reader.event);
	return ret;
}
