// SPDX-License-Identifier: GPL-2.0
#include "sample-edit.h"

#include <errno.h>
#include <string.h>
#include <linux/kernel.h>

#include "branch.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "leaf-callchain.h"
#include "sample.h"
#include "synthetic-events.h"

/* A record's size is a multiple of 8 that fits in 16 bits. */
#define MAX_RECORD_SIZE (PERF_SAMPLE_MAX_SIZE - sizeof(u64))

#define FIELDS_BEFORE_CALLCHAIN (PERF_SAMPLE_MASK | PERF_SAMPLE_READ)

/* An array in a sample, which can be cut short at its end. */
struct array {
	const void *data;
	size_t nr;
	size_t item_size;
};

/* The parts of the copy whose sizes can change, in the order of the record. */
struct parts {
	struct array callchain;
	struct array raw;
	struct array added_branches;
	struct array user_stack;
};

struct splice {
	const void *from;
	void *to;
};

void sample_edit__attr(const struct sample_edit *edit, struct perf_event_attr *attr)
{
	attr->sample_type = (attr->sample_type | edit->add) & ~edit->drop;

	if (edit->add & PERF_SAMPLE_BRANCH_STACK) {
		/* The event can be the source of its group's counters. */
		attr->branch_sample_type &= PERF_SAMPLE_BRANCH_COUNTERS;
		attr->branch_sample_type |= edit->branch_sample_type;
		attr->size = max_t(u32, attr->size, PERF_ATTR_SIZE_VER2);
	}
	if (edit->drop & PERF_SAMPLE_CALLCHAIN) {
		attr->defer_callchain = 0;
		attr->defer_output = 0;
	}
	if (edit->drop & PERF_SAMPLE_AUX)
		attr->aux_sample_size = 0;
}

static struct array added_callchain(const struct perf_sample *sample, u64 leaf[LEAF_CALLCHAIN_NR])
{
	unsigned int nr;

	if (sample->callchain && sample->callchain->nr)
		return (struct array){ sample->callchain->ips, sample->callchain->nr, sizeof(u64) };

	nr = sample->ip ? leaf_callchain(leaf, sample->cpumode, sample->ip) : 0;
	return (struct array){ leaf, nr, sizeof(u64) };
}

/* If one event of a group logs branch counters, all of its stacks have room for them. */
static bool group_logs_counters(struct evsel *evsel)
{
	struct evsel *leader = evsel__leader(evsel), *pos;

	for_each_group_evsel(pos, leader) {
		if (pos->core.attr.branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS)
			return true;
	}
	return false;
}

static struct array added_branches(struct perf_sample *sample)
{
	struct array branches = {
		.data = perf_sample__branch_entries(sample),
		.nr = sample->branch_stack ? sample->branch_stack->nr : 0,
		.item_size = sizeof(struct branch_entry),
	};

	if (group_logs_counters(sample->evsel))
		branches.item_size += sizeof(u64);
	return branches;
}

/* The array that follows its 64-bit count at @at. */
static struct array counted_array(const void *at, size_t item_size)
{
	return (struct array){ at + sizeof(u64), *(const u64 *)at, item_size };
}

static size_t array__size(const struct array *array)
{
	return array->nr * array->item_size;
}

/* Free up to @excess bytes, keeping @keep items. Returns the excess that is left. */
static size_t array__shorten(struct array *array, size_t keep, size_t excess)
{
	size_t step = roundup(array->item_size, sizeof(u64));
	size_t cut;

	if (array->nr <= keep)
		return excess;

	cut = step * min(DIV_ROUND_UP(excess, step), (array->nr - keep) * array->item_size / step);
	array->nr -= cut / array->item_size;
	return excess - min(cut, excess);
}

static int parts__shorten(struct parts *parts, const struct sample_edit *edit,
			  const struct perf_sample *sample, size_t excess)
{
	/* An empty dump has another layout, so one word always stays. */
	size_t stack_used = max_t(size_t, sample->user_stack.size, sizeof(u64));

	excess = array__shorten(&parts->user_stack, stack_used, excess);
	if (!excess)
		return 0;

	excess = array__shorten(&parts->added_branches, 0, excess);
	if (edit->add & PERF_SAMPLE_CALLCHAIN)
		excess = array__shorten(&parts->callchain, LEAF_CALLCHAIN_NR, excess);
	excess = array__shorten(&parts->user_stack, sizeof(u64), excess);
	excess = array__shorten(&parts->callchain, LEAF_CALLCHAIN_NR, excess);
	excess = array__shorten(&parts->raw, 0, excess);

	return excess ? -E2BIG : 1;
}

static void splice__put(struct splice *splice, const void *data, size_t size)
{
	if (size)
		memcpy(splice->to, data, size);
	splice->to += size;
}

static void splice__put_u64(struct splice *splice, u64 value)
{
	splice__put(splice, &value, sizeof(value));
}

static void splice__put_array(struct splice *splice, const struct array *array)
{
	splice__put_u64(splice, array->nr);
	splice__put(splice, array->data, array__size(array));
}

static void splice__put_branches(struct splice *splice, const struct array *branches)
{
	size_t entries_size = branches->nr * sizeof(struct branch_entry);
	size_t counters_size = array__size(branches) - entries_size;

	splice__put_u64(splice, branches->nr);
	splice__put(splice, branches->data, entries_size);
	memset(splice->to, 0, counters_size);
	splice->to += counters_size;
}

/* Copy the record as far as @end, then pass over @skip bytes of it. */
static void splice__copy(struct splice *splice, const void *end, size_t skip)
{
	splice__put(splice, splice->from, end - splice->from);
	splice->from = end + skip;
}

int sample_edit__record(const struct sample_edit *edit, const union perf_event *event,
			struct perf_sample *sample, union perf_event *copy)
{
	const struct perf_event_attr *attr = &sample->evsel->core.attr;
	const u64 type = attr->sample_type;
	const bool has_callchain = (type | edit->add) & ~edit->drop & PERF_SAMPLE_CALLCHAIN;
	struct splice splice = { .from = event, .to = copy };
	size_t size = event->header.size, old_callchain = 0, old_stack = 0;
	const void *callchain_at, *stack_at, *end;
	struct parts parts = {};
	u64 leaf[LEAF_CALLCHAIN_NR];
	int ret = 0;

	/* AUX data is the last field. */
	if (edit->drop & PERF_SAMPLE_AUX)
		size = PERF_ALIGN(size - sizeof(u64) - sample->aux_sample.size, sizeof(u64));
	end = splice.from + size;

	callchain_at = splice.from +
		perf_event__sample_event_size(sample, type & FIELDS_BEFORE_CALLCHAIN,
					      attr->read_format, /*branch_sample_type=*/0);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		struct array recorded = counted_array(callchain_at, sizeof(u64));

		old_callchain = sizeof(u64) + array__size(&recorded);
		size -= old_callchain;
		if (has_callchain)
			parts.callchain = recorded;
	} else if (has_callchain) {
		parts.callchain = added_callchain(sample, leaf);
	}
	if (has_callchain)
		size += sizeof(u64) + array__size(&parts.callchain);

	if (type & PERF_SAMPLE_RAW)
		parts.raw = (struct array){ sample->raw_data, sample->raw_size, 1 };

	if (edit->add & PERF_SAMPLE_BRANCH_STACK) {
		parts.added_branches = added_branches(sample);
		size += sizeof(u64) + array__size(&parts.added_branches);
	}

	stack_at = splice.from + sample->user_stack.offset;
	if (sample->user_stack.data) {
		parts.user_stack = counted_array(stack_at, 1);
		/* The dump is followed by the number of its bytes that were filled. */
		old_stack = 2 * sizeof(u64) + array__size(&parts.user_stack);
	}

	if (size > MAX_RECORD_SIZE) {
		ret = parts__shorten(&parts, edit, sample, size - MAX_RECORD_SIZE);
		if (ret < 0)
			return ret;
	}

	splice__copy(&splice, callchain_at, old_callchain);
	if (has_callchain)
		splice__put_array(&splice, &parts.callchain);
	if (type & PERF_SAMPLE_RAW) {
		u32 raw_size = parts.raw.nr;

		splice__put(&splice, &raw_size, sizeof(raw_size));
		splice__put(&splice, parts.raw.data, raw_size);
		splice.from += sizeof(raw_size) + sample->raw_size;
	}
	if (edit->add & PERF_SAMPLE_BRANCH_STACK)
		splice__put_branches(&splice, &parts.added_branches);
	if (old_stack) {
		splice__copy(&splice, stack_at, old_stack);
		splice__put_array(&splice, &parts.user_stack);
		splice__put_u64(&splice, min_t(u64, sample->user_stack.size, parts.user_stack.nr));
	}
	splice__copy(&splice, end, 0);

	copy->header.size = splice.to - (void *)copy;
	return ret;
}
