/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf record must ask for, so that CoreSight trace can later be matched
 * with the samples of other events.
 *
 * Only Arm has the event. This is built everywhere so that it can be tested
 * everywhere, against a PMU made of plain files.
 */
#ifndef __PERF_CS_ETM_RECORD_H
#define __PERF_CS_ETM_RECORD_H

#include <linux/types.h>

struct auxtrace_mmap;
struct auxtrace_record;
struct evlist;
struct evsel;
struct record_opts;

/* Trace decodes from a sync point, and one comes about every 4 KiB. */
#define CS_ETM_DEFAULT_AUX_SAMPLE_SIZE	8192

/* The cs_etm event of @evlist, or NULL. */
struct evsel *cs_etm_record__event(struct evlist *evlist);

/*
 * Fill in what the user left open, in @opts and in the events of @etm's list.
 * Call it after the CPU maps are made and before evlist__config().
 */
void cs_etm_record__set_defaults(struct evsel *etm, struct record_opts *opts);

/* Make the @tracking event miss nothing that the trace needs to be decoded. */
void cs_etm_record__track(struct evsel *tracking, struct record_opts *opts);

/* Returns 0 unless @etm would be in an overwritten ring buffer. Then it says so. */
int cs_etm_record__check_overwrite(struct evsel *etm, const struct record_opts *opts);

/* For auxtrace_record::find_snapshot. A buffer that has wrapped is saved whole. */
int cs_etm_record__find_snapshot(struct auxtrace_record *itr, int idx, struct auxtrace_mmap *mm,
				 unsigned char *data, u64 *head, u64 *old);

/*
 * Returns 0 if AUX area sampling is off or can work. Otherwise prints why not
 * and returns a negative errno. Call it once the AUX buffer has its size.
 */
int cs_etm_record__check_aux_sample(struct evsel *etm, const struct record_opts *opts);

#endif /* __PERF_CS_ETM_RECORD_H */
