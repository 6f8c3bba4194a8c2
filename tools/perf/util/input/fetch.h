/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Binaries that a recording names and this machine lacks, from the debuginfod servers in
 * DEBUGINFOD_URLS. No server is asked unless that names one. The client library keeps the
 * files, and the paths that are returned here last until perf exits.
 */
#ifndef __PERF_INPUT_FETCH_H
#define __PERF_INPUT_FETCH_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>

struct build_id;
struct dso;

#ifdef HAVE_DEBUGINFOD_SUPPORT

/* How a message about a missing file goes on, after "or". */
#define FETCH_REMEDY \
	"set DEBUGINFOD_URLS to a server that has the file, or add it with 'perf buildid-cache -a'"

bool fetch__enabled(void);

/*
 * The path of a binary that has @id, or NULL. Each ID is asked for once.
 * Do not call this inside the mount namespace of a traced process.
 */
const char *fetch__binary(const struct build_id *id);

/* The same, if it has been fetched already. */
const char *fetch__find(const struct build_id *id);

/* Fetch the binary of @dso, unless it is in the build-ID cache or at its path. */
void fetch__if_missing(struct dso *dso);

#else

#define FETCH_REMEDY	"fetch the file from debuginfod and add it with 'perf buildid-cache -a'"

static inline const char *fetch__binary(const struct build_id *id __maybe_unused)
{
	return NULL;
}

static inline const char *fetch__find(const struct build_id *id __maybe_unused)
{
	return NULL;
}

static inline void fetch__if_missing(struct dso *dso __maybe_unused)
{
}

#endif

#endif /* __PERF_INPUT_FETCH_H */
