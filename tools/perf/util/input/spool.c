// SPDX-License-Identifier: GPL-2.0
#include "spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"

#define DATA_OFFSET	sizeof(struct perf_file_header)

static const char *folder(void)
{
	const char *name = getenv("TMPDIR");

	return name && *name ? name : "/tmp";
}

static void check(struct spool *spool, bool failed)
{
	if (failed && !spool->err)
		spool->err = -errno;
}

static void put(struct spool *spool, const void *bytes, size_t size)
{
	if (!spool->err && size)
		check(spool, !fwrite(bytes, size, 1, spool->file));
}

static void seek(struct spool *spool, u64 offset)
{
	if (!spool->err)
		check(spool, fseeko(spool->file, offset, SEEK_SET));
}

void spool__init(struct spool *spool)
{
	char path[PATH_MAX];
	int fd;

	*spool = (struct spool){ .index = STRBUF_INIT };
	for (int feature = 0; feature < HEADER_LAST_FEATURE; feature++)
		strbuf_init(&spool->features[feature], /*hint=*/0);

	scnprintf(path, sizeof(path), "%s/perf-input-XXXXXX", folder());
	fd = mkostemp(path, O_CLOEXEC);
	check(spool, fd < 0);
	if (spool->err)
		return;

	unlink(path);
	spool->file = fdopen(fd, "w");
	check(spool, !spool->file);
	if (!spool->file)
		close(fd);
	seek(spool, DATA_OFFSET);
}

void spool__exit(struct spool *spool)
{
	if (spool->file)
		fclose(spool->file);
	for (size_t i = 0; i < spool->nr_events; i++)
		strbuf_release(&spool->events[i].ids);
	free(spool->events);
	strbuf_release(&spool->index);
	for (int feature = 0; feature < HEADER_LAST_FEATURE; feature++)
		strbuf_release(&spool->features[feature]);
}

void spool__append(struct spool *spool, struct strbuf *buf, const void *bytes, size_t size)
{
	if (!spool->err)
		spool->err = strbuf_add(buf, bytes, size);
}

struct spool_event *spool__add_event(struct spool *spool, const void *attr, size_t attr_size)
{
	struct spool_event *events, *event;

	if (spool->err)
		return NULL;

	events = reallocarray(spool->events, spool->nr_events + 1, sizeof(*events));
	check(spool, !events);
	if (!events)
		return NULL;

	spool->events = events;
	event = &events[spool->nr_events++];
	*event = (struct spool_event){ .ids = STRBUF_INIT };
	memcpy(&event->attr, attr, min(attr_size, sizeof(event->attr)));
	event->attr.size = sizeof(event->attr);
	return event;
}

void spool__add_data(struct spool *spool, const void *bytes, size_t size)
{
	put(spool, bytes, size);
	spool->data_size += size;
}

void spool__add_record(struct spool *spool, const struct perf_event_header *record)
{
	struct perf_file_section entry = { DATA_OFFSET + spool->data_size, record->size };

	if (record->type == PERF_RECORD_AUXTRACE)
		spool__append(spool, &spool->index, &entry, sizeof(entry));
	spool__add_data(spool, record, record->size);
}

void spool__drop_trace(struct spool *spool)
{
	const struct perf_file_section *entry;

	if (spool->err)
		return;

	spool->index.len -= sizeof(*entry);
	entry = (void *)(spool->index.buf + spool->index.len);
	spool->data_size = entry->offset - DATA_OFFSET;
	seek(spool, entry->offset);
}

/* Returns the offset that follows them. */
static u64 put_features(struct spool *spool, struct perf_file_header *header)
{
	struct strbuf *index = &spool->features[HEADER_AUXTRACE];
	u64 nr_buffers = spool->index.len / sizeof(struct perf_file_section);
	struct perf_file_section section = { .offset = DATA_OFFSET + spool->data_size };
	int feature;

	index->len = 0;
	if (nr_buffers) {
		spool__append(spool, index, &nr_buffers, sizeof(nr_buffers));
		spool__append(spool, index, spool->index.buf, spool->index.len);
	}

	for (feature = HEADER_FIRST_FEATURE; feature < HEADER_LAST_FEATURE; feature++) {
		if (spool->features[feature].len) {
			__set_bit(feature, header->adds_features);
			section.offset += sizeof(section);
		}
	}
	for_each_set_bit(feature, header->adds_features, HEADER_LAST_FEATURE) {
		section.size = spool->features[feature].len;
		put(spool, &section, sizeof(section));
		section.offset += section.size;
	}
	for_each_set_bit(feature, header->adds_features, HEADER_LAST_FEATURE)
		put(spool, spool->features[feature].buf, spool->features[feature].len);
	return section.offset;
}

/* They come last, as IDs can turn up anywhere in the input. */
static void put_events(struct spool *spool, struct perf_file_header *header, u64 offset)
{
	struct perf_file_section ids;

	header->attr_size = sizeof(struct perf_event_attr) + sizeof(ids);
	header->attrs.offset = offset;
	header->attrs.size = spool->nr_events * header->attr_size;

	ids.offset = offset + header->attrs.size;
	for (size_t i = 0; i < spool->nr_events; i++) {
		ids.size = spool->events[i].ids.len;
		put(spool, &spool->events[i].attr, sizeof(struct perf_event_attr));
		put(spool, &ids, sizeof(ids));
		ids.offset += ids.size;
	}
	for (size_t i = 0; i < spool->nr_events; i++)
		put(spool, spool->events[i].ids.buf, spool->events[i].ids.len);
}

int spool__use(struct spool *spool, struct perf_data *data)
{
	struct perf_file_header header = {
		.magic = SPOOL_MAGIC,
		.size = sizeof(header),
		.data = { DATA_OFFSET, spool->data_size },
	};
	int fd = -1;

	put_events(spool, &header, put_features(spool, &header));
	seek(spool, 0);
	put(spool, &header, sizeof(header));
	seek(spool, 0);
	if (!spool->err) {
		fd = fcntl(fileno(spool->file), F_DUPFD_CLOEXEC, 0);
		check(spool, fd < 0);
	}
	if (spool->err) {
		errno = -spool->err;
		pr_err("Failed to make a temporary copy of the input in %s: %m\n"
		       "  Set TMPDIR to a folder that has room for it.\n", folder());
		return spool->err;
	}

	perf_data__replace(data, fd);
	return 0;
}
