/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The text of samples that were printed before. A trace has millions of samples at
 * a few thousand addresses, and each would otherwise be looked up and formatted anew.
 *
 * A text is kept only if it follows from the sample's event, thread, CPU, mode, IP,
 * address, period and flags, and from the names of these. It lasts until a name may
 * have changed. Its time is left as a blank to fill in.
 *
 *	line = print_cache__find(cache, sample);
 *	if (line) {
 *		print_cache__fprintf(cache, line, sample, fp);
 *	} else {
 *		draft = print_cache__draft(cache);
 *		if (draft) {
 *			print(sample, draft);
 *			print_cache__keep(cache);
 *		}
 *		print(sample, fp);
 *	}
 */
#ifndef __PERF_PRINT_CACHE_H
#define __PERF_PRINT_CACHE_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

struct branch_entry;
struct cached_line;
struct evsel;
struct perf_sample;
struct print_cache;
struct thread;

typedef int (*print_blank_fn)(struct perf_sample *sample, FILE *fp);
typedef int (*print_ends_fn)(struct branch_entry *entry, struct evsel *evsel,
			     struct thread *thread, u8 cpumode, FILE *fp);

/* @fill prints what belongs in a blank. Returns NULL if there is no memory. */
struct print_cache *print_cache__new(print_blank_fn fill);
void print_cache__delete(struct print_cache *cache);

/* The result lasts until the next print_cache__keep(). */
const struct cached_line *print_cache__find(struct print_cache *cache,
					    const struct perf_sample *sample);
void print_cache__fprintf(const struct print_cache *cache, const struct cached_line *line,
			  struct perf_sample *sample, FILE *fp);

/*
 * Where to print the sample that was just not found. NULL if it is not worth keeping,
 * or if @cache is NULL.
 */
FILE *print_cache__draft(struct print_cache *cache);
void print_cache__keep(struct print_cache *cache);

/* If @fp is the draft, leave its one blank here and return true. @cache may be NULL. */
bool print_cache__leave_blank(struct print_cache *cache, FILE *fp);

/*
 * Print each entry of @sample's branch stack: its two ends by @print, whose text is kept
 * likewise, and then its flags. @thread is the sample's. @cache may be NULL.
 */
void print_cache__fprintf_stack(struct print_cache *cache, struct perf_sample *sample,
				struct thread *thread, u8 cpumode, print_ends_fn print, FILE *fp);

#endif /* __PERF_PRINT_CACHE_H */
