/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The folder of binaries that simpleperf's binary_cache_builder.py collects. Its
 * file build_id_list has a line "0xBUILD-ID=PATH" for each, as they need not be
 * at the paths that they had on the device.
 */
#ifndef __PERF_INPUT_BINARY_CACHE_H
#define __PERF_INPUT_BINARY_CACHE_H

struct build_id;

/* If --symfs names such a folder and it lists @id, returns the file's path, to be freed. */
char *binary_cache__find(const struct build_id *id);

#endif /* __PERF_INPUT_BINARY_CACHE_H */
