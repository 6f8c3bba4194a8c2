// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>

#include "util/etm-decoder/packet.h"
#include "util/evsel.h"
#include "util/sample-location.h"
#include "util/sample.h"
#include "trigger.h"

#define INTERRUPTS	(BIT(ETM_EXCEPTION_IRQ) | BIT(ETM_EXCEPTION_FIQ))
#define FAULTS		(BIT(ETM_EXCEPTION_INST_FAULT) | BIT(ETM_EXCEPTION_DATA_FAULT))
#define SYSTEM_CALL	BIT(ETM_EXCEPTION_CALL)
/* A probe is a BRK instruction. */
#define PROBE		BIT(ETM_EXCEPTION_INST_DEBUG)

static u32 software_exceptions(u64 config)
{
	switch (config) {
	case PERF_COUNT_SW_CPU_CLOCK:
	case PERF_COUNT_SW_TASK_CLOCK:
		return INTERRUPTS;
	case PERF_COUNT_SW_PAGE_FAULTS:
	case PERF_COUNT_SW_PAGE_FAULTS_MIN:
	case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
		return FAULTS;
	case PERF_COUNT_SW_ALIGNMENT_FAULTS:
		return FAULTS | BIT(ETM_EXCEPTION_ALIGNMENT);
	case PERF_COUNT_SW_EMULATION_FAULTS:
		return BIT(ETM_EXCEPTION_TRAP);
	default:
		return 0;
	}
}

/*
 * perf_syscall_enter() and uprobes sample the user's registers. Other tracepoints
 * give their own address in the kernel, which no exception has.
 */
static void init_tracepoint(struct cs_trigger *trigger, const struct perf_sample *sample)
{
	const char *name = sample->evsel->name ?: "";

	if (trigger->from_user) {
		trigger->exceptions = SYSTEM_CALL | PROBE;
	} else if (strstarts(name, "raw_syscalls:") || strstarts(name, "syscalls:")) {
		trigger->exceptions = SYSTEM_CALL;
		trigger->address = ip_callchain__user_ip(sample->callchain);
		trigger->from_user = true;
	}
}

bool cs_trigger__init(struct cs_trigger *trigger, const struct perf_sample *sample)
{
	const struct perf_event_attr *attr = &sample->evsel->core.attr;

	*trigger = (struct cs_trigger){
		.address = sample->ip,
		.from_user = sample->cpumode == PERF_RECORD_MISC_USER,
	};

	/* The interrupt came after some entry to the kernel, which may be of any kind. */
	if (!sample->ip) {
		trigger->exceptions = ~0U;
		trigger->address = ip_callchain__user_ip(sample->callchain);
		trigger->from_user = true;
		return true;
	}

	switch (attr->type) {
	case PERF_TYPE_SOFTWARE:
		trigger->exceptions = software_exceptions(attr->config);
		break;
	case PERF_TYPE_TRACEPOINT:
		init_tracepoint(trigger, sample);
		break;
	case PERF_TYPE_BREAKPOINT:
		trigger->exceptions = BIT(ETM_EXCEPTION_INST_DEBUG) | BIT(ETM_EXCEPTION_DATA_DEBUG);
		break;
	default:
		/* The kprobe and uprobe PMUs are numbered among the cores' own. */
		trigger->exceptions = INTERRUPTS | (attr->type >= PERF_TYPE_MAX ? PROBE : 0);
	}
	trigger->interrupt = trigger->exceptions & INTERRUPTS;
	return trigger->exceptions;
}
