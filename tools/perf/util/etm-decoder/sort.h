/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stable sort for what is mostly in order already, as a file's records are: a few
 * long stretches, one for each CPU. qsort() takes as long over those as over any.
 */
#ifndef __PERF_ETM_SORT_H
#define __PERF_ETM_SORT_H

#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>

typedef int (*etm_compare_t)(const void *, const void *);

/* The end of the stretch that is in order from @at. */
static __always_inline char *etm_sort__stretch(char *at, char *end, size_t size,
					       etm_compare_t compare)
{
	for (at += size; at < end && compare(at - size, at) <= 0; at += size)
		;
	return at;
}

/* Merge the stretches on each side of @middle. @spare has room for the left one. */
static __always_inline void etm_sort__merge(char *to, char *middle, char *end, char *spare,
					    size_t size, etm_compare_t compare)
{
	char *left = spare, *left_end = mempcpy(spare, to, middle - to), *right = middle;

	for (; left < left_end && right < end; to += size) {
		char **first = compare(left, right) <= 0 ? &left : &right;

		memcpy(to, *first, size);
		*first += size;
	}
	memcpy(to, left, left_end - left);
}

/* It is inlined so that @compare and the copies are. */
static __always_inline void etm_sort(void *items, size_t nr, size_t size, etm_compare_t compare)
{
	char *end = items + nr * size, *spare = NULL, *middle;

	while ((middle = etm_sort__stretch(items, end, size, compare)) < end) {
		spare = spare ?: malloc(nr * size);
		if (!spare) {
			qsort(items, nr, size, compare);
			return;
		}
		for (char *at = items; middle < end;) {
			char *next = etm_sort__stretch(middle, end, size, compare);

			etm_sort__merge(at, middle, next, spare, size, compare);
			at = next;
			middle = at < end ? etm_sort__stretch(at, end, size, compare) : end;
		}
	}
	free(spare);
}

#endif /* __PERF_ETM_SORT_H */
