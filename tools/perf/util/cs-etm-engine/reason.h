/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Why a history is absent, or ends early. A cause is named once, where it is
 * found, and travels unchanged to the user. All that is said of it is here.
 */
#ifndef __PERF_CS_REASON_H
#define __PERF_CS_REASON_H

#include "util/etm-decoder/path.h"

/* Every message starts so, as those of the other CoreSight code do. */
#define CS_PREFIX	"CS ETM Trace: "

/* Only NONE has a known value. Files get the numbers of cs_reason__code(). */
enum cs_reason {
	CS_REASON_NONE,

	/* These are part of how the recording was made. */
	CS_REASON_FIRST_RUN,		/* the trace has nothing earlier of the thread */
	CS_REASON_USER_ENTRY,		/* user code came before, and the event leaves it out */
	CS_REASON_OUT_OF_SCOPE,		/* any other level that the event leaves out */
	CS_REASON_ELSEWHERE,		/* it resumed at another address, as for a signal */
	CS_REASON_UNIT_OFF,		/* the trace stops */
	CS_REASON_FILTERED,		/* by address, or by a strobe */
	CS_REASON_STROBED,		/* a strobe may have had the unit off */
	CS_REASON_PAUSED,
	CS_REASON_DISABLED,		/* the trace event was */
	CS_REASON_STOPPED,		/* the kernel stopped the unit, and started it again */
	CS_REASON_UNSYNCED,		/* the unit was started, and left no trace */
	CS_REASON_NOT_KEPT,		/* no snapshot or window has it */
	CS_REASON_UNTRACED_CPU,
	CS_REASON_CPU_IN_DOUBT,		/* it is not known where the thread was */
	CS_REASON_TOO_FAR,		/* the search gave up */
	CS_REASON_CODE_CHANGED,

	/* These are faults, which the user is told of. */
	CS_REASON_AMBIGUOUS,
	CS_REASON_THREAD_IN_DOUBT,	/* it is not known who ran */
	CS_REASON_THROTTLED,
	CS_REASON_NO_UNIT,		/* the sample's own CPU was not traced */
	CS_REASON_NOT_STARTED,		/* nor is that, at the sample's time */
	CS_REASON_UNSAVED,		/* the file has no more of that CPU */
	CS_REASON_OVERFLOW,
	CS_REASON_LOST_TRACE,
	CS_REASON_LOST_RECORDS,
	CS_REASON_MISMATCH,
	CS_REASON_DAMAGED,
	CS_REASON_TOO_LONG,
	CS_REASON_UNREADABLE,
	CS_REASON_STALE,
	CS_REASON_UNTRACED_LEVEL,
	CS_REASON_NO_TIME,
	CS_REASON_NO_ANCHORS,
	CS_REASON_NO_AUX,
	CS_REASON_NO_TRIGGER,		/* the event is not sampled in an exception */
	CS_REASON_NOT_FOUND,

	CS_NR_REASONS,
};

/* Why nothing follows on from a run that ended so; NONE if something may. */
enum cs_reason cs_reason__of_end(enum etm_end how);

/* A few words, for -vv. */
const char *cs_reason__name(enum cs_reason reason);

/*
 * What to say, after their number, of samples that it left with no history; with
 * the remedy. NULL if it is no fault. Reasons with one remedy return one pointer.
 */
const char *cs_reason__lack(enum cs_reason reason);

/* The text and number of an error record for such a gap; NULL and 0 if it gets none. */
const char *cs_reason__gap(enum cs_reason reason);
int cs_reason__code(enum cs_reason reason);

/* Copy @text from a recording to @buf, so that it cannot drive the terminal. Returns @buf. */
const char *cs_printable(char *buf, size_t size, const char *text);

#endif /* __PERF_CS_REASON_H */
