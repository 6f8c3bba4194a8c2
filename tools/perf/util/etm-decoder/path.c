// SPDX-License-Identifier: GPL-2.0
#include "path.h"

/* Both arrays have room for the items from @first to before @end. */
#define copy_items(to, from, first, end) do {						\
	if ((first) < (end))								\
		memcpy((to).at + (first), (from).at + (first), ((end) - (first)) * sizeof(*(to).at)); \
} while (0)

int etm_path__abridge(struct etm_path *to, const struct etm_path *from, size_t tail)
{
	etm_path__clear(to);
	if (etm_array__reserve(&to->runs, from->runs.nr) ||
	    etm_array__reserve(&to->branches, from->branches.nr) ||
	    etm_array__reserve(&to->stamps, from->stamps.nr) ||
	    etm_array__reserve(&to->counts, from->counts.nr))
		return -ENOMEM;

	to->runs.nr = from->runs.nr;
	to->branches.nr = from->branches.nr;
	to->stamps.nr = from->stamps.nr;
	to->counts.nr = from->counts.nr;
	copy_items(to->runs, from->runs, 0, from->runs.nr);
	copy_items(to->stamps, from->stamps, 0, from->stamps.nr);
	copy_items(to->counts, from->counts, 0, from->counts.nr);

	etm_array__for_each(&from->runs, run) {
		size_t first = run->first_branch, end = run->end_branch;
		size_t kept = end - min(end - first, tail);

		copy_items(to->branches, from->branches, first, min(first + 1, kept));
		copy_items(to->branches, from->branches, kept, end);
	}
	return 0;
}
