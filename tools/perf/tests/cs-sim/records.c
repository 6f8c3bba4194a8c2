// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>
#include <sys/mman.h>
#include "a64.h"
#include "options.h"
#include "records.h"

#define HW_ID_MINOR_VERSION_1	BIT(56)
#define HW_ID_SINK_SHIFT	8
#define MAX_CHAIN		127
#define STACK_FILLER		0x5a
#define MAX_FULL_NS		30000
#define SYS_GETPPID		173

size_t record__begin(struct bytes *to, u32 type, u16 misc)
{
	put(to, &(struct perf_event_header){ type, misc }, sizeof(struct perf_event_header));
	return to->nr - sizeof(struct perf_event_header);
}

void record__end(struct bytes *to, size_t start)
{
	u16 size = to->nr - start;

	if (size != to->nr - start)
		die("a record is larger than 64 KiB");
	memcpy(to->at + start + offsetof(struct perf_event_header, size), &size, sizeof(size));
}

void put_string(struct bytes *to, const char *text, size_t align)
{
	put(to, text, strlen(text));
	put_fill(to, 0, align - strlen(text) % align);
}

void put_build_id(struct bytes *to, const struct mapping *map)
{
	put(to, map->build_id, BUILD_ID_SIZE);
}

static void put_pair(struct bytes *to, u32 first, u32 second)
{
	put_le(to, first | (u64)second << 32, 8);
}

static void put_origin(struct origin at, enum event_role role)
{
	struct bytes *to = &at.ring->records;

	put_pair(to, at.pid, at.tid);
	if (events[role].attr.sample_type & PERF_SAMPLE_TIME)
		put_le(to, at.time, 8);
	if (events[role].attr.sample_type & PERF_SAMPLE_CPU)
		put_le(to, at.cpu, 8);
}

static void put_trailer(struct origin at, enum event_role role, size_t start)
{
	put_origin(at, role);
	put_le(&at.ring->records, event__id(role, at.ring), 8);
	record__end(&at.ring->records, start);
}

void record__fill_ring(struct origin at, u64 duration)
{
	at.ring->full_from = at.time;
	at.ring->full_until = at.time + duration;
}

/* What perf record makes up has no time, and does not pass through the ring. */
static bool is_full(struct origin at)
{
	struct ring *ring = at.ring;

	if (at.time && opt.lost_records && at.time >= ring->full_until) {
		ring->full_from = at.time + random_about(opt.lost_records);
		ring->full_until = ring->full_from + random_below(MAX_FULL_NS);
	}
	return at.time >= ring->full_from && at.time < ring->full_until;
}

/*
 * Keeps or drops the record at @start. __perf_output_begin() reports a loss only
 * when the ring next takes a record, and in front of that one.
 */
static bool commit(struct origin at, enum event_role role, size_t start)
{
	static struct bytes record;
	struct ring *ring = at.ring;
	struct bytes *to = &ring->records;
	bool off = role == EVENT_TRACKING && at.untracked;

	if (off || is_full(at)) {
		to->nr = start;
		ring->lost += !off;
		ring->lost_by_event[role] += !off;
		return false;
	}
	if (ring->lost) {
		record.nr = 0;
		put(&record, to->at + start, to->nr - start);
		to->nr = start;
		record__begin(to, PERF_RECORD_LOST, 0);
		put_le(to, event__id(role, ring), 8);
		put_le(to, ring->lost, 8);
		put_trailer(at, role, start);
		put(to, record.at, record.nr);
		ring->lost = 0;
	}
	return true;
}

static void end_side_band(struct origin at, enum event_role role, size_t start)
{
	put_trailer(at, role, start);
	commit(at, role, start);
}

void record__mark(struct ring *ring, bool on, u64 time)
{
	struct bytes *to = &ring->records;
	size_t start;

	if (opt.old_record)
		return;
	start = record__begin(to, on ? PERF_RECORD_UNTHROTTLE : PERF_RECORD_THROTTLE, 0);
	put_le(to, clock__record_time(time), 8);
	put_le(to, event__id(EVENT_TRACE, ring), 8);
	/* The stream ID, which the kernel never leaves 0, and a trailer of zeros. */
	put_le(to, 0, 8);
	put_origin((struct origin){ ring }, EVENT_TRACE);
	put_le(to, 0, 8);
	record__end(to, start);
}

void record__lost_samples(struct ring *ring)
{
	for_each_event(role) {
		size_t start;

		if (!ring->lost_by_event[role])
			continue;
		start = record__begin(&ring->records, PERF_RECORD_LOST_SAMPLES, 0);
		put_le(&ring->records, ring->lost_by_event[role], 8);
		put_trailer((struct origin){ ring }, role, start);
	}
}

void record__comm(struct origin at, const char *comm, bool exec)
{
	struct bytes *to = &at.ring->records;
	size_t start = record__begin(to, PERF_RECORD_COMM, exec ? PERF_RECORD_MISC_COMM_EXEC : 0);
	char name[16];

	snprintf(name, sizeof(name), "%s", comm);
	put_pair(to, at.pid, at.tid);
	put_string(to, name, 8);
	end_side_band(at, EVENT_TRACKING, start);
}

void record__mmap(struct origin at, const struct mapping *map)
{
	bool anonymous = opt.anonymous && strstr(map->name, opt.anonymous);
	bool with_id = opt.build_ids == BUILD_IDS_MMAP && map->build_id_size && !anonymous;
	u16 misc = is_kernel_address(map->start) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	struct bytes *to = &at.ring->records;
	size_t start = record__begin(to, PERF_RECORD_MMAP2,
				     misc | (with_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0));

	put_pair(to, at.pid, at.tid);
	put_le(to, map->start, 8);
	put_le(to, map->size, 8);
	put_le(to, anonymous ? map->start : map->offset, 8);
	if (with_id) {
		put_le(to, map->build_id_size, 4);
		put_build_id(to, map);
	} else {
		/* The device, inode and generation. */
		put_fill(to, 0, 24);
	}
	put_pair(to, PROT_READ | PROT_EXEC, MAP_PRIVATE);
	put_string(to, anonymous ? "//anon" : map->name, 8);
	end_side_band(at, EVENT_TRACKING, start);
}

static void record_task(struct origin at, u32 type, u32 pid, u32 tid, u32 ppid, u32 ptid)
{
	struct bytes *to = &at.ring->records;
	size_t start = record__begin(to, type, 0);

	put_pair(to, pid, ppid);
	put_pair(to, tid, ptid);
	put_le(to, at.time, 8);
	end_side_band(at, EVENT_TRACKING, start);
}

void record__fork(struct origin at, u32 pid, u32 tid)
{
	record_task(at, PERF_RECORD_FORK, pid, tid, at.pid, at.tid);
}

void record__exit(struct origin at)
{
	record_task(at, PERF_RECORD_EXIT, at.pid, at.tid, 1, 1);
}

void record__switch(struct origin at, bool out, u32 other_pid, u32 other_tid)
{
	bool wide = opt.mode == MODE_SYSTEM_WIDE;
	struct bytes *to = &at.ring->records;
	size_t start;

	if (opt.no_switch_events)
		return;
	start = record__begin(to, wide ? PERF_RECORD_SWITCH_CPU_WIDE : PERF_RECORD_SWITCH,
			      out ? PERF_RECORD_MISC_SWITCH_OUT : 0);
	if (wide)
		put_pair(to, other_pid, other_tid);
	end_side_band(at, EVENT_TRACKING, start);
}

void record__itrace_start(struct origin at)
{
	size_t start = record__begin(&at.ring->records, PERF_RECORD_ITRACE_START, 0);

	put_pair(&at.ring->records, at.pid, at.tid);
	end_side_band(at, EVENT_TRACE, start);
}

void record__hw_id(struct origin at, u8 trace_id, u32 sink_id)
{
	size_t start = record__begin(&at.ring->records, PERF_RECORD_AUX_OUTPUT_HW_ID, 0);
	u64 sink = HW_ID_MINOR_VERSION_1 | (u64)sink_id << HW_ID_SINK_SHIFT;

	put_le(&at.ring->records, (opt.trace_ids == TRACE_IDS_PER_SINK ? sink : 0) | trace_id, 8);
	end_side_band(at, EVENT_TRACE, start);
}

void record__aux(struct origin at, struct handover done)
{
	size_t start = record__begin(&at.ring->records, PERF_RECORD_AUX, 0);

	put(&at.ring->records, &done, sizeof(done));
	end_side_band(at, EVENT_TRACE, start);
}

static void put_call_chain(struct bytes *to, const struct sample *sample)
{
	u64 chain[MAX_CHAIN + 2], context = 0, nr = 0;

	for (size_t i = 0; i <= sample->callers.nr && i < MAX_CHAIN; i++) {
		u64 address = i ? sample->callers.at[i - 1].address : sample->address;
		u64 level = is_kernel_address(address) ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;

		if (level != context)
			chain[nr++] = context = level;
		chain[nr++] = address;
	}
	put_le(to, nr, 8);
	put(to, chain, nr * sizeof(*chain));
}

static void put_branch_stack(struct bytes *to, const struct sample *sample)
{
	u64 nr = MIN(opt.branch_stack, sample->branches.nr);

	put_le(to, nr, 8);
	for (u64 i = 0; i < nr; i++) {
		struct perf_branch_entry entry = {
			.from = sample->branches.at[i].from,
			.to = sample->branches.at[i].to,
			.predicted = 1,
		};

		put(to, &entry, sizeof(entry));
	}
}

bool record__sample(struct origin at, enum event_role role, const struct sample *sample,
		    const struct bytes *aux)
{
	bool in_user = sample->ip && !is_kernel_address(sample->ip);
	struct bytes *to = &at.ring->records;
	size_t start = record__begin(to, PERF_RECORD_SAMPLE,
				     in_user ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL);

	put_le(to, event__id(role, at.ring), 8);
	put_le(to, sample->ip, 8);
	put_origin(at, role);
	put_le(to, events[role].attr.sample_period, 8);
	if (opt.call_chains)
		put_call_chain(to, sample);
	if (events[role].attr.sample_type & PERF_SAMPLE_RAW) {
		put_pair(to, TRACEPOINT_SIZE, TRACEPOINT_ID);
		put_pair(to, at.tid, SYS_GETPPID);
	}
	if (events[role].attr.branch_sample_type)
		put_branch_stack(to, sample);
	if (opt.user_stack) {
		put_le(to, opt.user_stack, 8);
		put_fill(to, STACK_FILLER, opt.user_stack);
		put_le(to, opt.user_stack_used, 8);
	}
	if (opt.aux_sample) {
		put_le(to, aux->nr, 8);
		put(to, aux->at, aux->nr);
	}
	record__end(to, start);
	return commit(at, role, start);
}
