// SPDX-License-Identifier: GPL-2.0
#include "names-epoch.h"

#include <perf/event.h>

unsigned long __names_epoch;

void names_epoch__advance(void)
{
	__atomic_fetch_add(&__names_epoch, 1, __ATOMIC_RELAXED);
}

void names_epoch__note_record(u32 type)
{
	/* Only the frequent ones are worth an exception. */
	switch (type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_AUX:
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
	case PERF_RECORD_FINISHED_ROUND:
	case PERF_RECORD_AUXTRACE:
	case PERF_RECORD_AUXTRACE_ERROR:
		break;
	default:
		names_epoch__advance();
	}
}
