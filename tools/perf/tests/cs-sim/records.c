// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>
#include <sys/mman.h>
#include "a64.h"
#include "options.h"
#include "records.h"
#include "tracer.h"

/* The system's headers may be older than these. */
#define AUX_START_PAUSED	BIT(0)
#define AUX_PAUSE		BIT(1)
#define AUX_RESUME		BIT(2)

#define CONFIG_TIMESTAMP_SHIFT	4
#define CONFIG_BRANCH_BROADCAST	BIT(8)
#define CONFIG_CYCLE_COUNTS	BIT(12)
#define CONFIG_CONTEXT_ID_EL1	BIT(14)
#define CONFIG_CONTEXT_ID_EL2	BIT(15)
#define CONFIG_RETURN_STACK	BIT(29)

#define HW_ID_MINOR_VERSION_1	BIT(56)
#define HW_ID_SINK_SHIFT	8
#define MAX_CHAIN		127
#define STACK_FILLER		0x5a

struct event events[NR_EVENTS];

static struct perf_event_attr *add_event(enum event_role role, const char *name, u64 levels,
					 u32 aux_action)
{
	static const char * const suffixes[] = { [LEVEL_USER] = "u", "k", "" };
	struct perf_event_attr *attr = &events[role].attr;
	char *full = join(name, suffixes[levels]);

	if (full[strlen(full) - 1] == ':')
		full[strlen(full) - 1] = '\0';
	events[role].name = full;
	*attr = (struct perf_event_attr){
		.size = sizeof(*attr),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID,
		.read_format = PERF_FORMAT_ID,
		.disabled = 1,
		.inherit = opt.mode == MODE_PER_CPU,
		.enable_on_exec = opt.mode != MODE_SYSTEM_WIDE,
		.exclude_user = !(levels & LEVEL_USER),
		.exclude_kernel = !(levels & LEVEL_KERNEL),
		.exclude_hv = levels != LEVEL_BOTH,
		.sample_id_all = 1,
	};
	if (!opt.no_sample_time)
		attr->sample_type |= PERF_SAMPLE_TIME;
	if (!opt.no_sample_cpu || role == EVENT_TRACE)
		attr->sample_type |= PERF_SAMPLE_CPU;
	memcpy(&attr->aux_sample_size + 1, &aux_action, sizeof(aux_action));
	return attr;
}

static void add_cycles_event(enum event_role role, const char *name, u64 period, u32 aux_action)
{
	struct perf_event_attr *attr = add_event(role, name, opt.event, aux_action);

	attr->sample_period = period;
	attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (opt.call_chains) {
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr->exclude_callchain_kernel = attr->exclude_kernel;
	}
	if (opt.user_stack) {
		attr->sample_type |= PERF_SAMPLE_STACK_USER;
		attr->sample_stack_user = opt.user_stack;
	}
	if (opt.branch_stack && (role == EVENT_TWIN || !opt.twin)) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	}
	if (opt.aux_sample) {
		attr->sample_type |= PERF_SAMPLE_AUX;
		attr->aux_sample_size = opt.aux_sample;
	}
}

void events__init(void)
{
	bool pauses = opt.resume_period;
	struct perf_event_attr *attr;

	attr = add_event(EVENT_TRACE, pauses ? "cs_etm/aux-action=start-paused/" : "cs_etm//",
			 opt.trace, pauses ? AUX_START_PAUSED : 0);
	attr->type = CS_ETM_PMU_TYPE;
	attr->config = opt.timestamp << CONFIG_TIMESTAMP_SHIFT |
		       opt.branch_broadcast * CONFIG_BRANCH_BROADCAST |
		       opt.cycle_counts * CONFIG_CYCLE_COUNTS |
		       opt.return_stack * CONFIG_RETURN_STACK;
	if (!opt.no_context_ids)
		attr->config |= tracer__unit()->id_in_vmid ? CONFIG_CONTEXT_ID_EL2 :
							     CONFIG_CONTEXT_ID_EL1;

	if (pauses) {
		add_cycles_event(EVENT_SAMPLE, "cycles/aux-action=pause/", opt.period, AUX_PAUSE);
		add_cycles_event(EVENT_RESUME, "cycles/aux-action=resume/", opt.resume_period,
				 AUX_RESUME);
	} else if (opt.period) {
		add_cycles_event(EVENT_SAMPLE, "cycles:", opt.period, 0);
	}
	if (opt.twin)
		add_cycles_event(EVENT_TWIN, "cycles/name=twin/", opt.period, 0);

	attr = add_event(EVENT_TRACKING, "dummy:", LEVEL_USER, 0);
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_DUMMY;
	attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
	attr->context_switch = !opt.no_switch_events;
	attr->build_id = opt.build_ids == BUILD_IDS_MMAP;
}

u64 event__id(enum event_role role, const struct ring *ring)
{
	return 1 + role + (u64)ring->index * NR_EVENTS;
}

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

static void end_side_band(struct origin at, enum event_role role, size_t start)
{
	put_origin(at, role);
	put_le(&at.ring->records, event__id(role, at.ring), 8);
	record__end(&at.ring->records, start);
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

void record__sample(struct origin at, enum event_role role, const struct sample *sample,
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
}
