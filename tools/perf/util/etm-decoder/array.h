/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Growing arrays. A zeroed array is empty, and its owner frees it. Growth moves
 * the items, so pointers to them last only until the next addition.
 */
#ifndef __PERF_ETM_ARRAY_H
#define __PERF_ETM_ARRAY_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/types.h>

#include "sort.h"

#define DECLARE_ETM_ARRAY(name, type) struct { typeof((type *)0) at; size_t nr, room; } name

static inline int __etm_array__grow(void *at_ptr, size_t *room, size_t need, size_t item_size)
{
	size_t new_room = need + need / 2 + 2;
	void *at;

	memcpy(&at, at_ptr, sizeof(at));
	at = reallocarray(at, new_room, item_size);
	if (!at)
		return -ENOMEM;
	memcpy(at_ptr, &at, sizeof(at));
	*room = new_room;
	return 0;
}

/* Make room for @more items. Returns 0 or -ENOMEM. */
#define etm_array__reserve(a, more)						\
	(likely((a)->nr + (more) <= (a)->room) ? 0 :				\
	 __etm_array__grow(&(a)->at, &(a)->room, (a)->nr + (more), sizeof(*(a)->at)))

/* Add a copy of the item. Returns 0 or -ENOMEM. */
#define etm_array__add(a, ...)							\
	(etm_array__reserve(a, 1) ?: ((a)->at[(a)->nr] = (__VA_ARGS__), (a)->nr++, 0))

#define etm_array__last(a) ((a)->nr ? &(a)->at[(a)->nr - 1] : NULL)

#define etm_array__for_each(a, item)						\
	for (typeof((typeof(*(a)->at) *)0) item = (a)->at; item && item < (a)->at + (a)->nr; item++)

#define etm_array__sort(a, compare) do {					\
	if ((a)->nr)								\
		etm_sort((a)->at, (a)->nr, sizeof(*(a)->at), compare);		\
} while (0)

#define etm_array__free(a) do {							\
	free((a)->at);								\
	memset(a, 0, sizeof(*(a)));						\
} while (0)

/*
 * Binary search: the first @i in [@from, @to) for which @before is false, or
 * @to. @before is an expression of @i that holds for a prefix of the range.
 */
#define etm_bisect(i, from, to, before) ({					\
	size_t __low = (from), __high = (to);					\
										\
	while (__low < __high) {						\
		size_t i = __low + (__high - __low) / 2;			\
										\
		if (before)							\
			__low = i + 1;						\
		else								\
			__high = i;						\
	}									\
	__low;									\
})

/* For qsort(). */
#define etm_compare(a, b) (((a) > (b)) - ((a) < (b)))

#endif /* __PERF_ETM_ARRAY_H */
