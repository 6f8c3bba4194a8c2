/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Saving the code that is in no file, so that instruction trace can be decoded.
 *
 * An arm64 kernel rewrites its own text and its vDSO, and reports none of that.
 * So perf record puts both in its output, as PERF_RECORD_TEXT_POKE records that have
 * no time and no old bytes. That is how the kernel announces code that it makes. It
 * needs no directory or cache, and so works in a pipe and with --switch-output.
 */
#ifndef __PERF_TEXT_COPY_H
#define __PERF_TEXT_COPY_H

#include <linux/types.h>

#include "event.h"
#include "sample.h"
#include "synthetic-events.h"

struct evlist;
struct machine;
struct text_copy;

/* Whether @evlist has CoreSight trace of the kernel, or else of user space. */
bool text_copy__wanted(struct evlist *evlist, bool kernel);

/*
 * Read the text of the kernel, its modules and its BPF programs from @proc, which
 * holds kcore, kallsyms and modules. Call it when the events are open, since opening
 * them patches the kernel, and before they are enabled. Returns 0 or a negative errno.
 */
int text_copy__new(struct text_copy **copy, const char *proc);
void text_copy__delete(struct text_copy *copy);

/*
 * Read the text again, and give @process the instructions that stayed the same all
 * the while. If that cannot be known, give it one record with no bytes, which says
 * that no copy will do. The next call starts from this reading.
 */
int text_copy__synthesize(struct text_copy *copy, const struct perf_tool *tool,
			  perf_event__handler_t process, struct machine *machine);

/* Give @process the vDSO, in user-mode records, at the address where perf has it. */
int text_copy__synthesize_vdso(const struct perf_tool *tool, perf_event__handler_t process,
			       struct machine *machine);

/* Whether @event is a record that one of those made, and not the kernel's report of a patch. */
static inline bool text_copy__is_record(const union perf_event *event,
					const struct perf_sample *sample)
{
	return event->header.type == PERF_RECORD_TEXT_POKE && !event->text_poke.old_len &&
	       (!sample->time || sample->time == (u64)-1);
}

#endif /* __PERF_TEXT_COPY_H */
