/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the file's header tells of the options that perf record was given.
 */
#ifndef __PERF_CS_OPTIONS_H
#define __PERF_CS_OPTIONS_H

#include <stdbool.h>

struct cs_recording;

/* Whether the trace had an address filter. Only the command line has that. */
bool cs_options__filter_addresses(const struct cs_recording *rec);

/* Whether each context switch of a traced task would have a record, with its time and CPU. */
bool cs_options__record_switches(const struct cs_recording *rec);

/* Call the rest once the records have said whether events were bound to CPUs or to tasks. */

/* Whether perf record may have turned its events off and on. */
bool cs_options__may_toggle(const struct cs_recording *rec);

/* Tell @rec whether its trace, and its switch records, are of every CPU. */
void cs_options__count_cpus(struct cs_recording *rec);

#endif /* __PERF_CS_OPTIONS_H */
