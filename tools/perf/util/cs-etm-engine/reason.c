// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>

#include "reason.h"

static const char lost[] =
	"fell where trace or records were lost. Use larger buffers (-m) or trace less.";
static const char damaged[] =
	"fell where the trace is damaged or does not fit the code. See --itrace=e.";
static const char unreadable[] = "followed code that could not be read. See the messages above.";

/* perf inject writes each code to files, so none may ever change. */
static const struct {
	const char *name;
	const char *lack;
	const char *gap;
	int code;
} reasons[CS_NR_REASONS] = {
	[CS_REASON_NONE]		= { .name = "none" },
	[CS_REASON_FIRST_RUN]		= { .name = "first run" },
	[CS_REASON_USER_ENTRY]		= { .name = "entry from user space" },
	[CS_REASON_OUT_OF_SCOPE]	= { .name = "level not counted" },
	[CS_REASON_ELSEWHERE]		= { .name = "resumed elsewhere" },
	[CS_REASON_UNIT_OFF]		= { .name = "unit off" },
	[CS_REASON_FILTERED]		= { .name = "filtered" },
	[CS_REASON_STROBED]		= { .name = "strobed" },
	[CS_REASON_PAUSED]		= { .name = "paused" },
	[CS_REASON_DISABLED]		= { .name = "event disabled" },
	[CS_REASON_STOPPED]		= { .name = "unit stopped" },
	[CS_REASON_UNSYNCED]		= { .name = "start with no trace" },
	[CS_REASON_NOT_KEPT]		= { .name = "trace not kept" },
	[CS_REASON_UNTRACED_CPU]	= { .name = "CPU not traced" },
	[CS_REASON_CPU_IN_DOUBT]	= { .name = "CPU in doubt" },
	[CS_REASON_TOO_FAR]		= { .name = "too far back" },
	[CS_REASON_CODE_CHANGED]	= { .name = "code changed" },

	[CS_REASON_AMBIGUOUS] = {
		.name = "ambiguous",
		.lack = "fit more than one place in the trace. Record with cs_etm/timestamp=1/, or with call chains.",
	},
	[CS_REASON_THREAD_IN_DOUBT] = {
		.name = "thread in doubt",
		.lack = "fell in trace whose thread is not known. Record with cs_etm/contextid=1/ outside containers, or user code alone with switch events.",
	},
	[CS_REASON_THROTTLED] = {
		.name = "throttled",
		.lack = "were taken after the kernel throttled sampling, which stops the trace. Record with longer periods, or raise kernel.perf_event_max_sample_rate.",
	},
	[CS_REASON_NO_UNIT] = {
		.name = "no trace unit",
		.lack = "were taken on a CPU that was not traced.",
	},
	[CS_REASON_NOT_STARTED] = {
		.name = "unit not started",
		.lack = "were taken while their CPU's trace unit was stopped. Was the CPU taken offline, or its sink in use by another perf?",
	},
	[CS_REASON_UNSAVED] = {
		.name = "not saved",
		.lack = "were taken after the last that was saved of their CPU. Was the recording cut off, or the CPU taken offline? An unpatched driver can also lose the last buffer of a shared ETR.",
	},
	[CS_REASON_OVERFLOW] = {
		.name = "overflow", .lack = lost,
		.code = 6, .gap = "Trace unit overflowed",
	},
	[CS_REASON_LOST_TRACE] = {
		.name = "lost trace", .lack = lost,
		.code = 9, .gap = "Trace was lost",
	},
	[CS_REASON_LOST_RECORDS] = { .name = "lost records", .lack = lost },
	[CS_REASON_MISMATCH] = {
		.name = "mismatch", .lack = damaged,
		.code = 7, .gap = "Trace does not fit the code",
	},
	[CS_REASON_DAMAGED] = {
		.name = "damaged", .lack = damaged,
		.code = 8, .gap = "Trace is damaged",
	},
	[CS_REASON_TOO_LONG] = {
		.name = "too long", .lack = damaged,
		.code = 10, .gap = "Too much trace without a sync point",
	},
	[CS_REASON_UNREADABLE] = {
		.name = "unreadable code", .lack = unreadable,
		.code = 3, .gap = "Code cannot be read",
	},
	[CS_REASON_STALE] = {
		.name = "stale kernel code",
		.lack = "followed kernel code that is not what ran. Record as root with this version of perf, which saves it.",
		.code = 4, .gap = "Kernel code is not what ran",
	},
	[CS_REASON_UNTRACED_LEVEL] = {
		.name = "level not traced",
		.lack = "were taken at a level, user or kernel, that was not traced. Give both events the same u or k.",
	},
	[CS_REASON_NO_TIME] = { .name = "no time", .lack = "have no time. Record with -T." },
	[CS_REASON_NO_ANCHORS] = {
		.name = "too few anchors",
		.lack = "could not be placed: no clock fits the trace, and they have no IP or too few lie between its gaps. Record with cs_etm/timestamp=1/, or sample more often.",
	},
	[CS_REASON_NO_AUX] = {
		.name = "no AUX sample",
		.lack = "carry no trace. Put their event in the group of the cs_etm event.",
	},
	[CS_REASON_NO_TRIGGER] = {
		.name = "no trigger",
		.lack = "are of an event that cannot be placed in the trace, as named above.",
	},
	[CS_REASON_NOT_FOUND] = {
		.name = "no exception",
		.lack = "match no exception in the trace. Was their CPU and thread traced at that time?",
	},
};

enum cs_reason cs_reason__of_end(enum etm_end how)
{
	static const enum cs_reason by_end[] = {
		[ETM_END_FLOWS_ON]	= CS_REASON_NONE,
		[ETM_END_EXCEPTION]	= CS_REASON_NONE,
		[ETM_END_OFF]		= CS_REASON_UNIT_OFF,
		[ETM_END_UNREADABLE]	= CS_REASON_UNREADABLE,
		[ETM_END_STALE]		= CS_REASON_STALE,
		[ETM_END_FILTERED]	= CS_REASON_FILTERED,
		[ETM_END_OVERFLOW]	= CS_REASON_OVERFLOW,
		[ETM_END_MISMATCH]	= CS_REASON_MISMATCH,
		[ETM_END_DAMAGED]	= CS_REASON_DAMAGED,
		[ETM_END_LOST]		= CS_REASON_LOST_TRACE,
		[ETM_END_TOO_LONG]	= CS_REASON_TOO_LONG,
	};

	return by_end[how];
}

const char *cs_reason__name(enum cs_reason reason)
{
	return reasons[reason].name;
}

const char *cs_reason__lack(enum cs_reason reason)
{
	return reasons[reason].lack;
}

const char *cs_reason__gap(enum cs_reason reason)
{
	return reasons[reason].gap;
}

int cs_reason__code(enum cs_reason reason)
{
	return reasons[reason].code;
}

const char *cs_printable(char *buf, size_t size, const char *text)
{
	size_t i;

	for (i = 0; text[i] && i < size - 1; i++)
		buf[i] = iscntrl(text[i]) ? '?' : text[i];
	buf[i] = '\0';
	return buf;
}
