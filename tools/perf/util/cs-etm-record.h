/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf record must ask for, so that CoreSight trace can later be matched
 * with the samples of other events.
 *
 * Only arch/arm calls this. It is built everywhere so that it can be tested
 * everywhere, against a PMU made of plain files.
 */
#ifndef __PERF_CS_ETM_RECORD_H
#define __PERF_CS_ETM_RECORD_H

struct evsel;
struct record_opts;

/* Trace decodes from a sync point, and one comes about every 4 KiB. */
#define CS_ETM_DEFAULT_AUX_SAMPLE_SIZE	8192

/*
 * Fill in what the user left open, in @opts and in the events of @etm's list.
 * Call it after the CPU maps are made and before evlist__config().
 */
void cs_etm_record__set_defaults(struct evsel *etm, struct record_opts *opts);

/*
 * Returns 0 if AUX area sampling is off or can work. Otherwise prints why not
 * and returns a negative errno. Call it once the AUX buffer has its size.
 */
int cs_etm_record__check_aux_sample(struct evsel *etm, const struct record_opts *opts);

#endif /* __PERF_CS_ETM_RECORD_H */
