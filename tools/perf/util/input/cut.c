// SPDX-License-Identifier: GPL-2.0
#include "cut.h"

#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/bitmap.h>
#include <linux/sizes.h>
#include <linux/unaligned.h>

#include "perf.h"
#include "util/auxtrace.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/session.h"
#include "util/symbol_conf.h"

/* Room for what one compressed record holds. Only the pages that it fills are used. */
#define UNPACKED_SIZE	SZ_32M

static u64 from_file(const struct perf_header *header, u64 value)
{
	return header->needs_swap ? bswap_64(value) : value;
}

static bool lies_within(u64 offset, u64 size, u64 end)
{
	return offset <= end && size <= end - offset;
}

/* Sections are written in the order of their table. Returns whether any was dropped. */
static bool drop_cut_features(struct perf_header *header, int fd, u64 file_size)
{
	u64 table_size = bitmap_weight(header->adds_features, HEADER_FEAT_BITS) *
			 sizeof(struct perf_file_section);
	bool cut = !header->data_size || !lies_within(header->data_offset, header->data_size, file_size) ||
		   !lies_within(header->feat_offset, table_size, file_size);
	struct perf_file_section section;
	u64 at = header->feat_offset;
	int feature;

	for_each_set_bit(feature, header->adds_features, HEADER_FEAT_BITS) {
		cut = cut || pread(fd, &section, sizeof(section), at) != sizeof(section) ||
		      !lies_within(from_file(header, section.offset), from_file(header, section.size),
				   file_size);
		if (cut)
			__clear_bit(feature, header->adds_features);
		at += sizeof(section);
	}
	return cut;
}

/* Stand in for the sections that would have described the trace. */
static void note_trace(struct perf_header *header, const void *info)
{
	u32 type = get_unaligned((u32 *)(info + offsetof(struct perf_record_auxtrace_info, type)));

	symbol_conf.keep_exited_threads = true;
	if ((header->needs_swap ? bswap_32(type) : type) == PERF_AUXTRACE_CS_ETM &&
	    !header->env.arch && !perf_header__has_feat(header, HEADER_ARCH))
		header->env.arch = strdup("aarch64");
}

/* Returns the offset that follows the last whole record before @end. */
static u64 walk_records(struct perf_header *header, const void *file, u64 end)
{
	struct perf_event_header record;
	u64 at = header->data_offset;

	while (lies_within(at, sizeof(record), end)) {
		u64 trace_size = 0;

		memcpy(&record, file + at, sizeof(record));
		if (header->needs_swap)
			perf_event_header__bswap(&record);
		if (record.size < sizeof(record) || !lies_within(at, record.size, end))
			break;

		if (record.type == PERF_RECORD_AUXTRACE_INFO && record.size > 2 * sizeof(record))
			note_trace(header, file + at);
		if (record.type == PERF_RECORD_AUXTRACE && record.size > 2 * sizeof(record))
			trace_size = from_file(header, get_unaligned((u64 *)(file + at + sizeof(record))));
		if (!lies_within(at + record.size, trace_size, end))
			break;
		at += record.size + trace_size;
	}
	return at;
}

int perf_session__trim_to_cut(struct perf_session *session)
{
	struct perf_header *header = &session->header;
	struct perf_data *data = session->data;
	bool finished = header->data_size;
	int fd = perf_data__fd(data);
	struct stat st;
	void *file;
	u64 end;

	if (fstat(fd, &st) || !S_ISREG(st.st_mode) || !drop_cut_features(header, fd, st.st_size))
		return 0;

	file = mmap(NULL, st.st_size, PROT_READ, MAP_SHARED, fd, 0);
	if (file == MAP_FAILED) {
		pr_err("ERROR: The %s file is cut off, and cannot be mapped: %m\n", data->file.path);
		return -EINVAL;
	}
	data->is_cut = !finished || !lies_within(header->data_offset, header->data_size, st.st_size);
	end = walk_records(header, file, data->is_cut ? (u64)st.st_size : header->feat_offset);
	munmap(file, st.st_size);

	if (data->is_cut)
		header->data_size = end - header->data_offset;

	/* With no records, the header is still worth showing. */
	pr_warning("WARNING: The %s file is cut off%s. Reading the %" PRIu64 " bytes of records that it has.\n",
		   data->file.path, finished ? "" : ", as 'perf record' did not finish", header->data_size);

	/* The sections that are left replace these. */
	header->env.nr_cpus_avail = MAX_NR_CPUS;
	header->env.comp_mmap_len = UNPACKED_SIZE;
	return 0;
}
