/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recordings of Android's simpleperf. They look like perf.data, but have
 * records and sections of their own, a trace index with no count, and another
 * way to compress. They are read through a temporary copy in perf's format.
 */
#ifndef __PERF_INPUT_SIMPLEPERF_H
#define __PERF_INPUT_SIMPLEPERF_H

struct perf_data;

/*
 * If simpleperf wrote the open file @data, make @data read the copy. Returns 0,
 * or says what is wrong and returns a negative errno.
 */
int perf_data__convert_simpleperf(struct perf_data *data);

#endif /* __PERF_INPUT_SIMPLEPERF_H */
