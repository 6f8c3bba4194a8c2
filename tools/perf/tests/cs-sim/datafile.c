// SPDX-License-Identifier: GPL-2.0
#include "a64.h"
#include "datafile.h"
#include "options.h"
#include "records.h"
#include "tracepoint.h"
#include "tracer.h"

enum {
	RECORD_BUILD_ID = 67, RECORD_FINISHED_ROUND, RECORD_ID_INDEX, RECORD_AUXTRACE_INFO,
	RECORD_AUXTRACE, RECORD_TIME_CONV = 79, RECORD_FINISHED_INIT = 82,
};

enum {
	FEATURE_TRACING_DATA = 1, FEATURE_BUILD_ID, FEATURE_HOSTNAME, FEATURE_OSRELEASE,
	FEATURE_ARCH = 6, FEATURE_NRCPUS, FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC, FEATURE_BRANCH_STACK = 15, FEATURE_PMU_MAPPINGS,
	FEATURE_GROUP_DESC, FEATURE_AUXTRACE, FEATURE_CLOCKID = 23, FEATURE_CLOCK_DATA = 29, NR_FEATURES
};

#define AUXTRACE_CS_ETM		3
#define AUXTRACE_RECORD_SIZE	48
#define METADATA_VERSION	2
#define MAGIC_ETMV4		0x4040404040404040ULL
#define MAGIC_ETE		0x5050505050505050ULL
#define AUTHSTATUS_NON_SECURE	0x88
#define IDR0_TSMARK		BIT(23)
#define DEVARCH_REVISION_1	BIT(16)
#define MISC_BUILD_ID_SIZE	BIT(15)
#define NAME_ALIGN		64
#define TIME_SHIFT		20

#define CONFIGR_BB		BIT(3)
#define CONFIGR_CCI		BIT(4)
#define CONFIGR_CID		BIT(6)
#define CONFIGR_VMID		(BIT(7) | BIT(15))
#define CONFIGR_TS		BIT(11)
#define CONFIGR_RS		BIT(12)

struct section {
	u64 offset, size;
};

static struct {
	char magic[8];
	u64 size, attr_size;
	struct section attrs, data, event_types;
	u64 features[4];
} header = {
	{ 'P', 'E', 'R', 'F', 'I', 'L', 'E', '2' }, sizeof(header),
	sizeof(struct perf_event_attr) + sizeof(struct section),
};

static VEC(struct ring *) rings;
static VEC(struct section) aux_index;
static VEC(const struct mapping *) files;
static FILE *file;

struct ring *datafile__new_ring(int cpu, int tid)
{
	struct ring *ring = xzalloc(sizeof(*ring));

	*ring = (struct ring){ .index = rings.nr, .cpu = cpu, .tid = tid };
	vec_push(&rings, ring);
	return ring;
}

struct ring *datafile__first_ring(void)
{
	return rings.at[0];
}

static struct section write_out(struct bytes *bytes)
{
	struct section written = { ftello(file), bytes->nr };

	if (bytes->nr)
		fwrite(bytes->at, 1, bytes->nr, file);
	bytes->nr = 0;
	return written;
}

static void write_record(u32 type, const u64 *words, size_t size)
{
	static struct bytes record;

	record__begin(&record, type, 0);
	put(&record, words, size);
	record__end(&record, 0);
	write_out(&record);
}

static u64 nr_events(void)
{
	u64 nr = 0;

	for_each_event(role)
		nr++;
	return nr;
}

static void put_ids(struct bytes *to, int role)
{
	vec_for_each(ring, &rings) {
		if (event__is_on(role, *ring))
			put_le(to, event__id(role, *ring), 8);
	}
}

static u64 nr_ids(int role)
{
	u64 nr = 0;

	vec_for_each(ring, &rings)
		nr += event__is_on(role, *ring);
	return nr;
}

static void write_attrs(void)
{
	struct bytes attrs = {}, ids = {};

	for_each_event(role) {
		struct section written;

		put_ids(&ids, role);
		written = write_out(&ids);
		put(&attrs, &events[role].attr, sizeof(events[role].attr));
		put(&attrs, &written, sizeof(written));
	}
	header.attrs = write_out(&attrs);
}

static void write_id_index(void)
{
	VEC(u64) words = {};

	vec_push(&words, 0);
	for_each_event(role) {
		words.at[0] += nr_ids(role);
		vec_for_each(ring, &rings) {
			if (!event__is_on(role, *ring))
				continue;
			vec_push(&words, event__id(role, *ring));
			vec_push(&words, (*ring)->index);
			vec_push(&words, (*ring)->cpu);
			vec_push(&words, (*ring)->tid);
		}
	}
	write_record(RECORD_ID_INDEX, words.at, words.nr * sizeof(u64));
}

static u64 configr(const struct unit *unit)
{
	return opt.branch_broadcast * CONFIGR_BB | opt.cycle_counts * CONFIGR_CCI |
	       !!opt.timestamp * CONFIGR_TS | opt.return_stack * CONFIGR_RS |
	       (opt.no_context_ids ? 0 : unit->id_in_vmid ? CONFIGR_VMID : CONFIGR_CID);
}

static void write_auxtrace_info(void)
{
	VEC(u64) words = {};
	const struct unit *unit = tracer__unit();

	vec_push(&words, AUXTRACE_CS_ETM);
	vec_push(&words, METADATA_VERSION);
	vec_push(&words, (u64)CS_ETM_PMU_TYPE << 32 | opt.traced_cpus);
	vec_push(&words, !!opt.snapshot);
	for (u64 cpu = 0; cpu < opt.traced_cpus * opt.cpu_stride; cpu += opt.cpu_stride) {
		size_t count_at;

		vec_push(&words, unit->devarch ? MAGIC_ETE : MAGIC_ETMV4);
		vec_push(&words, cpu);
		vec_push(&words, 0);
		count_at = words.nr - 1;
		vec_push(&words, configr(unit));
		vec_push(&words, legacy_trace_id(cpu));
		vec_push(&words, unit->idr0 | opt.timestamp_markers * IDR0_TSMARK);
		vec_push(&words, unit->idr1);
		vec_push(&words, unit->idr2);
		/* TRCIDR8: nothing is traced speculatively. */
		vec_push(&words, 0);
		vec_push(&words, AUTHSTATUS_NON_SECURE);
		if (unit->devarch)
			vec_push(&words, unit->devarch | opt.timestamp_markers * DEVARCH_REVISION_1);
		vec_push(&words, opt.physical_time ? -1 : 1);
		words.at[count_at] = words.nr - count_at - 1;
	}
	write_record(RECORD_AUXTRACE_INFO, words.at, words.nr * sizeof(u64));
}

void datafile__open(void)
{
	/* The shift, multiplier, zero, cycles, mask and cap_user_time_zero. */
	u64 time_conv[] = { TIME_SHIFT, opt.clock_ns << TIME_SHIFT, 0, 0, 0, 1 };

	file = xfopen(join(opt.output, ".data"), "w");
	fwrite(&header, sizeof(header), 1, file);
	write_attrs();
	header.data.offset = ftello(file);
	write_record(RECORD_TIME_CONV, time_conv, sizeof(time_conv));
	write_id_index();
	write_auxtrace_info();
	vec_for_each(ring, &rings)
		write_out(&(*ring)->records);
	write_record(RECORD_FINISHED_INIT, NULL, 0);
}

static void write_trace(struct ring *ring)
{
	size_t padding = -ring->aux.bytes.nr % 8;
	u64 fields[] = {
		ring->aux.bytes.nr + padding, ring->aux_tail, random_below(NEVER),
		ring->index | (u64)ring->tid << 32, (u32)ring->cpu,
	};

	vec_push(&aux_index, ftello(file), AUXTRACE_RECORD_SIZE);
	write_record(RECORD_AUXTRACE, fields, sizeof(fields));
	fwrite(ring->aux.bytes.at, 1, ring->aux.bytes.nr, file);
	fwrite(&(u64){ 0 }, 1, padding, file);
	ring__consume(ring);
}

void datafile__round(void)
{
	off_t start = ftello(file);

	vec_for_each(ring, &rings) {
		write_out(&(*ring)->records);
		if (opt.snapshot)
			ring__keep_last(*ring, opt.snapshot);
		if ((*ring)->aux.bytes.nr)
			write_trace(*ring);
	}
	if (ftello(file) != start)
		write_record(RECORD_FINISHED_ROUND, NULL, 0);
}

void datafile__add_build_id(const struct mapping *map)
{
	vec_for_each(known, &files) {
		if (!strcmp((*known)->name, map->name))
			return;
	}
	if (map->build_id_size)
		vec_push(&files, map);
}

static void put_build_ids(struct bytes *to)
{
	vec_for_each(known, &files) {
		const struct mapping *map = *known;
		size_t start = record__begin(to, RECORD_BUILD_ID, MISC_BUILD_ID_SIZE |
					     (is_kernel_address(map->start) ?
					      PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER));

		put_le(to, -1, 4);
		put_build_id(to, map);
		put_le(to, map->build_id_size, 4);
		put_string(to, map->name[0] == '[' ? "[kernel.kallsyms]" : map->name, NAME_ALIGN);
		record__end(to, start);
	}
}

static void put_sized_string(struct bytes *to, const char *text)
{
	put_le(to, roundup(strlen(text) + 1, NAME_ALIGN), 4);
	put_string(to, text, NAME_ALIGN);
}

static void put_event_descriptions(struct bytes *to)
{
	put_le(to, nr_events(), 4);
	put_le(to, sizeof(struct perf_event_attr), 4);
	for_each_event(role) {
		put(to, &events[role].attr, sizeof(events[role].attr));
		put_le(to, nr_ids(role), 4);
		put_sized_string(to, events[role].name);
		put_ids(to, role);
	}
}

/* Only this shows an address filter, or that an old perf record may have disabled the events. */
static void put_command_line(struct bytes *to)
{
	bool filter = opt.strobe_by == STROBE_BY_FILTER;

	if (!opt.toggle_on && !filter)
		return;
	put_le(to, 2 + 2 * filter + 2 * !!opt.toggle_on, 4);
	put_sized_string(to, "perf");
	put_sized_string(to, "record");
	if (filter) {
		put_sized_string(to, "--filter");
		put_sized_string(to, "filter main @ /usr/bin/mix");
	}
	if (opt.toggle_on) {
		put_sized_string(to, opt.toggle == TOGGLE_DELAY ? "-D" : "--control");
		put_sized_string(to, opt.toggle == TOGGLE_DELAY ? "0-1,2-3" : "fifo:control");
	}
}

/* Returns false if the recording lacks @feature. */
static bool put_feature(struct bytes *to, int feature)
{
	switch (feature) {
	case FEATURE_TRACING_DATA:
		if (events[EVENT_SAMPLE].attr.type == PERF_TYPE_TRACEPOINT)
			put_tracing_data(to, events[EVENT_SAMPLE].name);
		break;
	case FEATURE_BUILD_ID:
		if (opt.build_ids != BUILD_IDS_NONE)
			put_build_ids(to);
		break;
	case FEATURE_HOSTNAME:
		put_sized_string(to, "simulated");
		break;
	case FEATURE_OSRELEASE:
		put_sized_string(to, KERNEL_RELEASE);
		break;
	case FEATURE_ARCH:
		put_sized_string(to, "aarch64");
		break;
	case FEATURE_NRCPUS:
		put_le(to, (opt.cpus - 1) * opt.cpu_stride + 1, 4);
		put_le(to, opt.cpus, 4);
		break;
	case FEATURE_CMDLINE:
		put_command_line(to);
		break;
	case FEATURE_EVENT_DESC:
		put_event_descriptions(to);
		break;
	case FEATURE_BRANCH_STACK:
		return opt.branch_stack;
	case FEATURE_PMU_MAPPINGS:
		put_le(to, 1, 4);
		put_le(to, CS_ETM_PMU_TYPE, 4);
		put_sized_string(to, "cs_etm");
		break;
	case FEATURE_GROUP_DESC:
		if (!opt.aux_sample)
			break;
		/* One group, led by the first event, of all but the tracking event. */
		put_le(to, 1, 4);
		put_sized_string(to, "{anon_group}");
		put_le(to, 0, 4);
		put_le(to, nr_events() - 1, 4);
		break;
	case FEATURE_AUXTRACE:
		put_le(to, aux_index.nr, 8);
		put(to, aux_index.at, aux_index.nr * sizeof(*aux_index.at));
		break;
	case FEATURE_CLOCKID:
		/* The resolution. */
		if (opt.sample_clock != SAMPLE_CLOCK_PERF)
			put_le(to, 1, 8);
		break;
	case FEATURE_CLOCK_DATA:
		if (opt.sample_clock == SAMPLE_CLOCK_PERF)
			break;
		/* The version, the clock, and one moment on it and as a date. */
		put_le(to, 1, 4);
		put_le(to, clock__id(), 4);
		put_le(to, clock__time_of_day(BOOT_TIME_NS), 8);
		put_le(to, clock__record_time(BOOT_TIME_NS), 8);
		break;
	}
	return to->nr;
}

void datafile__close(void)
{
	struct bytes bodies[NR_FEATURES] = {};
	u64 offset;

	vec_for_each(ring, &rings) {
		record__lost_samples(*ring);
		write_out(&(*ring)->records);
	}
	offset = ftello(file);
	header.data.size = offset - header.data.offset;
	for (int i = 0; i < NR_FEATURES; i++) {
		if (put_feature(&bodies[i], i)) {
			header.features[0] |= BIT(i);
			offset += sizeof(struct section);
		}
	}
	for (int i = 0; i < NR_FEATURES; i++) {
		if (header.features[0] & BIT(i))
			fwrite(&(struct section){ offset, bodies[i].nr }, sizeof(struct section), 1, file);
		offset += bodies[i].nr;
	}
	for (int i = 0; i < NR_FEATURES; i++)
		write_out(&bodies[i]);
	rewind(file);
	fwrite(&header, sizeof(header), 1, file);
	xfclose(file);
}
