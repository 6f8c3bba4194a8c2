// SPDX-License-Identifier: GPL-2.0
#include "simpleperf.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "simpleperf-file.h"

/* simpleperf's own sections. The others describe symbols, which perf reads from the files. */
#define FEATURE_META_INFO	129	/* keys and values, each ended by a NUL */
#define FEATURE_BRANCH_LIST	133	/* counts that --decode-etm left in place of the trace */
#define FEATURE_INIT_MAP	134	/* with -a, the records of what was already running */

#define PADDED_BUILD_ID_SIZE	20
#define NAME_SIZE		64

/**
 * struct input - the mapped file.
 * @all: all of it.
 * @header: its header.
 * @sections: its feature sections. One that it lacks is empty.
 */
struct input {
	struct simpleperf_bytes all;
	struct perf_file_header header;
	struct simpleperf_bytes sections[HEADER_FEAT_BITS];
};

/* @section points to a struct perf_file_section in the file. */
static bool find_bytes(const struct input *input, const void *section, struct simpleperf_bytes *bytes)
{
	struct simpleperf_bytes rest = input->all;
	struct perf_file_section place;

	memcpy(&place, section, sizeof(place));
	if (!simpleperf_bytes__take(&rest, place.offset) || place.size > rest.size)
		return false;

	*bytes = (struct simpleperf_bytes){ rest.at, place.size };
	return true;
}

static bool find_sections(struct input *input, const struct simpleperf_bytes *data)
{
	struct simpleperf_bytes table = input->all;
	int feature;

	simpleperf_bytes__take(&table, data->at + data->size - table.at);
	for_each_set_bit(feature, input->header.adds_features, HEADER_FEAT_BITS) {
		const char *entry = simpleperf_bytes__take(&table, sizeof(struct perf_file_section));

		if (!entry || !find_bytes(input, entry, &input->sections[feature]))
			return false;
	}
	return true;
}

static const char *take_string(struct simpleperf_bytes *from)
{
	return simpleperf_bytes__take(from, strnlen(from->at, from->size) + 1);
}

/* Returns "" for a key that is not there. */
static const char *meta_value(const struct input *input, const char *wanted)
{
	struct simpleperf_bytes rest = input->sections[FEATURE_META_INFO];
	const char *key, *value;

	while ((key = take_string(&rest)) && (value = take_string(&rest))) {
		if (!strcmp(key, wanted))
			return value;
	}
	return "";
}

static bool copy_events(struct spool *spool, const struct input *input)
{
	u64 entry_size = input->header.attr_size;
	struct simpleperf_bytes entries, ids;
	const char *entry;

	if (entry_size < PERF_ATTR_SIZE_VER0 + sizeof(struct perf_file_section) ||
	    !find_bytes(input, &input->header.attrs, &entries))
		return false;

	while ((entry = simpleperf_bytes__take(&entries, entry_size))) {
		size_t attr_size = entry_size - sizeof(struct perf_file_section);
		struct spool_event *event = spool__add_event(spool, entry, attr_size);

		if (!find_bytes(input, entry + attr_size, &ids))
			return false;
		if (event)
			spool__append(spool, &event->ids, ids.at, round_down(ids.size, sizeof(u64)));
	}
	return true;
}

/* @types has a line "NAME,TYPE,CONFIG" for each event. The config of trace has more bits. */
static void find_name(const char *types, const struct perf_event_attr *attr, char name[NAME_SIZE])
{
	unsigned long long config;
	unsigned int type;
	int length;

	while (sscanf(types, " %63[-A-Za-z0-9_:.],%u,%llu%n", name, &type, &config, &length) == 3) {
		if (type == attr->type && (config == attr->config || !strcmp(name, "cs-etm")))
			return;
		types += length;
	}
	scnprintf(name, NAME_SIZE, "type-%u-config-%#llx", attr->type,
		  (unsigned long long)attr->config);
}

static void name_events(struct spool *spool, const char *types)
{
	struct strbuf *section = &spool->features[HEADER_EVENT_DESC];
	u32 head[] = { spool->nr_events, sizeof(struct perf_event_attr) };

	section->len = 0;
	spool__append(spool, section, head, sizeof(head));
	for (size_t i = 0; i < spool->nr_events; i++) {
		const struct spool_event *event = &spool->events[i];
		u32 sizes[] = { event->ids.len / sizeof(u64), NAME_SIZE };
		char name[NAME_SIZE] = {};

		find_name(types, &event->attr, name);
		spool__append(spool, section, &event->attr, sizeof(event->attr));
		spool__append(spool, section, sizes, sizeof(sizes));
		spool__append(spool, section, name, sizeof(name));
		spool__append(spool, section, event->ids.buf, event->ids.len);
	}
}

/* Android's are mostly of 8 or 16 bytes, and the build ID cache knows them by their true size. */
static void unpad_build_ids(struct strbuf *section)
{
	struct perf_record_header_build_id record;

	for (size_t at = 0; at + sizeof(record) <= section->len; at += record.header.size) {
		memcpy(&record, section->buf + at, sizeof(record));
		if (record.header.size < sizeof(record))
			break;

		record.header.misc |= PERF_RECORD_MISC_BUILD_ID_SIZE;
		record.size = !memchr_inv(record.data + 8, 0, PADDED_BUILD_ID_SIZE - 8) ? 8 :
			      !memchr_inv(record.data + 16, 0, PADDED_BUILD_ID_SIZE - 16) ? 16 :
			      PADDED_BUILD_ID_SIZE;
		memcpy(section->buf + at, &record, sizeof(record));
	}
}

/* The metadata of the trace has every online CPU, also those that --cpu leaves out. */
static void add_nr_cpus(struct simpleperf_file *file, const struct simpleperf_bytes *command)
{
	bool chosen = command->size && memmem(command->at, command->size, "--cpu", sizeof("--cpu"));
	u32 available = max(file->last_cpu + 1, file->nr_cpus);
	u32 counts[] = { available, chosen ? 0 : file->nr_cpus };
	struct strbuf *section = &file->spool.features[HEADER_NRCPUS];

	if (file->nr_cpus && !section->len)
		spool__append(&file->spool, section, counts, sizeof(counts));
}

/* Returns NULL, or what is wrong with the input. */
static const char *convert(struct simpleperf_file *file, struct input *input)
{
	const struct simpleperf_bytes *sections = input->sections;
	struct spool *spool = &file->spool;
	struct simpleperf_bytes data;
	const char *fault;

	if (!find_bytes(input, &input->header.data, &data) || !find_sections(input, &data))
		return "it is cut off";
	if (!copy_events(spool, input))
		return "its events are damaged";

	file->system_wide = !strcmp(meta_value(input, "system_wide_collection"), "true");
	fault = simpleperf__copy_records(file, sections[FEATURE_INIT_MAP], data);
	if (fault)
		return fault;

	/* These are alike in both formats. */
	for (int feature = HEADER_FIRST_FEATURE; feature < HEADER_AUXTRACE; feature++) {
		if (sections[feature].size)
			spool__append(spool, &spool->features[feature], sections[feature].at,
				      sections[feature].size);
	}
	unpad_build_ids(&spool->features[HEADER_BUILD_ID]);
	name_events(spool, meta_value(input, "event_type_info"));
	add_nr_cpus(file, &sections[HEADER_CMDLINE]);

	if (sections[FEATURE_BRANCH_LIST].size)
		pr_warning("WARNING: simpleperf kept only its own counts of the trace, which perf cannot read.\n"
			   "  Record without --decode-etm.\n");
	return NULL;
}

int perf_data__convert_simpleperf(struct perf_data *data)
{
	struct input input = { .all.size = data->file.size };
	struct simpleperf_file file = {};
	int fd = perf_data__fd(data);
	const char *fault;
	int err = -EINVAL;

	if (perf_data__is_pipe(data) || data->in_place_update ||
	    pread(fd, &input.header, sizeof(input.header), 0) != sizeof(input.header) ||
	    input.header.magic != SPOOL_MAGIC || input.header.size != sizeof(input.header) ||
	    !test_bit(FEATURE_META_INFO, input.header.adds_features))
		return 0;

	input.all.at = mmap(NULL, input.all.size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (input.all.at == MAP_FAILED) {
		pr_err("ERROR: Failed to map %s: %m\n", data->file.path);
		return -EINVAL;
	}

	spool__init(&file.spool);
	fault = convert(&file, &input);
	if (fault)
		pr_err("ERROR: Cannot read simpleperf's file %s: %s.\n", data->file.path, fault);
	else
		err = spool__use(&file.spool, data);

	spool__exit(&file.spool);
	munmap((void *)input.all.at, input.all.size);
	return err;
}
