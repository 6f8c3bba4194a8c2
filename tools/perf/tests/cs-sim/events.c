// SPDX-License-Identifier: GPL-2.0
#include <linux/hw_breakpoint.h>
#include "events.h"
#include "options.h"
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
#define CONFIG2_CONFIGURATION	(0xa7c3dddaULL << 32)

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
	if (opt.sample_clock != SAMPLE_CLOCK_PERF) {
		attr->use_clockid = 1;
		attr->clockid = clock__id();
	}
	if (!opt.no_sample_time)
		attr->sample_type |= PERF_SAMPLE_TIME;
	if (!opt.no_sample_cpu || role == EVENT_TRACE)
		attr->sample_type |= PERF_SAMPLE_CPU;
	memcpy(&attr->aux_sample_size + 1, &aux_action, sizeof(aux_action));
	return attr;
}

static struct perf_event_attr *add_sampled(enum event_role role, const char *name, u64 period,
					   u32 aux_action)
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
	return attr;
}

static void add_probe_event(u64 breakpoint)
{
	static const char * const names[] = {
		[SAMPLED_FAULTS]	= "page-faults:",
		[SAMPLED_SYSCALLS]	= "syscalls:sys_enter_getppid:",
		[SAMPLED_SYSCALL_EXITS]	= "syscalls:sys_exit_getppid:",
		[SAMPLED_RAW_SYSCALLS]	= "raw_syscalls:sys_enter:",
	};
	struct perf_event_attr *attr;
	char name[64];

	snprintf(name, sizeof(name), "mem:%#" PRIx64 ":x:", breakpoint);
	attr = add_sampled(EVENT_SAMPLE, breakpoint ? name : names[opt.sampled], opt.every, 0);
	if (breakpoint) {
		attr->type = PERF_TYPE_BREAKPOINT;
		attr->bp_type = HW_BREAKPOINT_X;
		attr->bp_addr = breakpoint;
		attr->bp_len = HW_BREAKPOINT_LEN_4;
	} else if (opt.sampled == SAMPLED_FAULTS) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = PERF_COUNT_SW_PAGE_FAULTS;
	} else {
		attr->type = PERF_TYPE_TRACEPOINT;
		attr->config = TRACEPOINT_ID;
		attr->sample_type |= PERF_SAMPLE_RAW;
	}
}

void events__init(u64 breakpoint)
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
	attr->config2 = opt.strobe_on && opt.strobe_by == STROBE_BY_PRESET ? CONFIG2_CONFIGURATION : 0;
	if (!opt.no_context_ids)
		attr->config |= tracer__unit()->id_in_vmid ? CONFIG_CONTEXT_ID_EL2 :
							     CONFIG_CONTEXT_ID_EL1;

	if (pauses) {
		add_sampled(EVENT_SAMPLE, "cycles/aux-action=pause/", opt.period, AUX_PAUSE);
		add_sampled(EVENT_RESUME, "cycles/aux-action=resume/", opt.resume_period,
			    AUX_RESUME);
	} else if (opt.sampled != SAMPLED_CYCLES) {
		add_probe_event(breakpoint);
	} else if (opt.period) {
		add_sampled(EVENT_SAMPLE, "cycles:", opt.period, 0);
	}
	if (opt.twin)
		add_sampled(EVENT_TWIN, "cycles/name=twin/", opt.period, 0);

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

bool event__is_on(enum event_role role, const struct ring *ring)
{
	return events[role].name && (role == EVENT_TRACKING || !ring->tracking_only);
}
