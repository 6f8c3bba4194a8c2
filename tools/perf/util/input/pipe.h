/* SPDX-License-Identifier: GPL-2.0 */
/*
 * CoreSight trace is decoded in two passes, and a sample comes before the trace
 * that led to it. So a pipe that has such trace is first turned into a file.
 */
#ifndef __PERF_INPUT_PIPE_H
#define __PERF_INPUT_PIPE_H

struct perf_data;

/*
 * If the open and unread @data is in the pipe format and has CoreSight trace,
 * read all of it, and make @data a file with the same contents. Any other input
 * is left to be read from its start. Returns 0, or says why not and returns a
 * negative errno.
 */
int perf_data__spool_trace(struct perf_data *data);

#endif /* __PERF_INPUT_PIPE_H */
