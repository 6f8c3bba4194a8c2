// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/event.h"
#include "util/map.h"
#include "util/vdso.h"
#include "mappings.h"

/**
 * struct cs_space - an address space, from a fork or exec to the next.
 * @born: when that was.
 * @parent: after a fork, it lies over this one as it was then.
 * @mappings: oldest first.
 * @bounds: every address at which one starts or ends, in order. They cut the space into cells.
 * @lists: the mappings of each node, oldest first.
 * @first: where each node's start in @lists.
 *
 * The nodes form a segment tree. Of n cells, cell i is node n + i, and the parent of
 * node i is node i / 2. A mapping is listed in the few nodes that just cover its cells.
 */
struct cs_space {
	u64 born;
	const struct cs_space *parent;
	DECLARE_ETM_ARRAY(mappings, struct cs_mapping *);
	DECLARE_ETM_ARRAY(bounds, u64);
	struct cs_mapping **lists;
	size_t *first;
};

struct cs_mapping *cs_mapping__alloc(enum cs_source source, u64 start, u64 size, const char *name,
				     size_t name_length)
{
	struct cs_mapping *mapping = zalloc(sizeof(*mapping) + name_length + 1);

	if (mapping) {
		mapping->source = source;
		mapping->start = start;
		mapping->last = start + size - 1;
		mapping->prot = PROT_EXEC;
		mapping->id = dso_id_empty;
		memcpy(mapping->name, name, name_length);
	}
	return mapping;
}

void cs_mapping__delete(struct cs_mapping *mapping)
{
	if (mapping)
		etm_array__free(&mapping->bytes);
	free(mapping);
}

static void read_mmap2(struct cs_mapping *mapping, const struct perf_record_mmap2 *event)
{
	mapping->prot = event->prot;
	mapping->flags = event->flags;
	if (event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		build_id__init(&mapping->id.build_id, event->build_id,
			       min_t(size_t, event->build_id_size, sizeof(event->build_id)));
		return;
	}
	mapping->id.maj = event->maj;
	mapping->id.min = event->min;
	mapping->id.ino = event->ino;
	mapping->id.ino_generation = event->ino_generation;
	mapping->id.mmap2_valid = true;
	mapping->id.mmap2_ino_generation_valid = true;
}

static enum cs_source source_of(const struct cs_mapping *mapping)
{
	const char *name = mapping->name;

	if (is_anon_memory(name) || is_no_dso_memory(name) || (mapping->flags & MAP_HUGETLB) ||
	    strstarts(name, "/memfd:") || strstarts(name, "[anon"))
		return CS_SOURCE_ANONYMOUS;
	if (is_vdso_map(name))
		return CS_SOURCE_VDSO;
	return strstarts(strrchr(name, '/') ?: "", "/jitted-") ? CS_SOURCE_JIT : CS_SOURCE_FILE;
}

int cs_mapping__new(const union perf_event *event, struct cs_mapping **new)
{
	const struct perf_record_mmap *mmap = &event->mmap;
	bool second_form = event->header.type == PERF_RECORD_MMAP2;
	const char *name = second_form ? event->mmap2.filename : mmap->filename;
	struct cs_mapping *mapping;

	*new = NULL;
	if ((event->header.misc & PERF_RECORD_MISC_MMAP_DATA) ||
	    mmap->start + mmap->len <= mmap->start)
		return 0;

	mapping = cs_mapping__alloc(CS_SOURCE_FILE, mmap->start, mmap->len, name,
				    strnlen(name, (const char *)event + event->header.size - name));
	if (!mapping)
		return -ENOMEM;

	mapping->pgoff = mmap->pgoff;
	mapping->pid = mmap->pid;
	mapping->tid = mmap->tid;
	if (second_form)
		read_mmap2(mapping, &event->mmap2);
	mapping->source = source_of(mapping);
	*new = mapping;
	return 0;
}

/* Whether the two put the same code wherever they overlap. Anonymous code is never read. */
static bool same_code(const struct cs_mapping *a, const struct cs_mapping *b)
{
	if (a == b || a->source != b->source || a->source == CS_SOURCE_BYTES)
		return a == b;
	return a->source == CS_SOURCE_ANONYMOUS ||
	       (a->start - a->pgoff == b->start - b->pgoff && !strcmp(a->name, b->name) &&
		!dso_id__cmp(&a->id, &b->id));
}

static int add_space(struct cs_process *process, const struct cs_space *parent, u64 born)
{
	struct cs_space *space = zalloc(sizeof(*space));

	if (!space || etm_array__add(&process->spaces, space)) {
		free(space);
		return -ENOMEM;
	}
	space->born = born;
	space->parent = parent;
	return 0;
}

static struct cs_space *newest_space(const struct cs_process *process)
{
	return process && process->spaces.nr ? *etm_array__last(&process->spaces) : NULL;
}

int cs_process__renew(struct cs_process *process, const struct cs_process *parent,
		      struct cs_change change)
{
	if (process->spaces.nr && etm_array__add(&process->changes, change))
		return -ENOMEM;
	return add_space(process, newest_space(parent), change.time);
}

int cs_process__map(struct cs_process *process, struct cs_mapping *mapping,
		    struct cs_change change)
{
	if ((!process->spaces.nr && add_space(process, NULL, 0)) ||
	    etm_array__add(&newest_space(process)->mappings, mapping)) {
		cs_mapping__delete(mapping);
		return -ENOMEM;
	}

	mapping->born = change.time;
	mapping->order = newest_space(process)->mappings.nr;
	if (mapping->source == CS_SOURCE_JIT)
		change.tid = -1;
	return etm_array__add(&process->changes, change);
}

static int compare_order(const void *left, const void *right)
{
	const struct cs_mapping *const *a = left, *const *b = right;

	return etm_compare((*a)->order, (*b)->order);
}

static int compare_functions(const void *left, const void *right)
{
	const struct cs_mapping *const *a = left, *const *b = right;

	return strcmp((*a)->name, (*b)->name) ?: compare_order(left, right);
}

/* For JIT_CODE_MOVE, perf inject maps the function's file again at the new address. */
static int find_moved_functions(struct cs_space *space)
{
	DECLARE_ETM_ARRAY(functions, struct cs_mapping *) = {};
	const struct cs_mapping *original = NULL;
	int err = 0;

	etm_array__for_each(&space->mappings, mapping) {
		if (!err && (*mapping)->source == CS_SOURCE_JIT)
			err = etm_array__add(&functions, *mapping);
	}
	etm_array__sort(&functions, compare_functions);
	etm_array__for_each(&functions, function) {
		if (!original || strcmp(original->name, (*function)->name))
			original = *function;
		if ((*function)->start != original->start)
			(*function)->source = CS_SOURCE_MOVED_JIT;
	}
	etm_array__free(&functions);
	return err;
}

static int compare_bounds(const void *a, const void *b)
{
	return etm_compare(*(const u64 *)a, *(const u64 *)b);
}

static int find_bounds(struct cs_space *space)
{
	u64 *bounds;
	size_t nr = 0;

	if (etm_array__reserve(&space->bounds, 2 * space->mappings.nr))
		return -ENOMEM;

	bounds = space->bounds.at;
	etm_array__for_each(&space->mappings, mapping) {
		bounds[nr++] = (*mapping)->start;
		bounds[nr++] = (*mapping)->last + 1;
	}
	qsort(bounds, nr, sizeof(*bounds), compare_bounds);
	for (size_t i = 0; i < nr; i++) {
		if (!i || bounds[i] != bounds[i - 1])
			bounds[space->bounds.nr++] = bounds[i];
	}
	return 0;
}

/* How many bounds are not above @address. Cell i has i + 1. */
static size_t bounds_below(const struct cs_space *space, u64 address)
{
	return etm_bisect(i, 0, space->bounds.nr, space->bounds.at[i] <= address);
}

static void list_in_node(struct cs_space *space, size_t node, struct cs_mapping *mapping)
{
	if (space->lists)
		space->lists[--space->first[node]] = mapping;
	else
		space->first[node]++;
}

/* Count each node's mappings. Once there are @lists, fill each from its end. */
static void list_mappings(struct cs_space *space)
{
	size_t nr_cells = space->bounds.nr - 1;

	for (size_t i = space->mappings.nr; i--;) {
		struct cs_mapping *mapping = space->mappings.at[i];
		size_t low = nr_cells + bounds_below(space, mapping->start) - 1;
		size_t high = nr_cells + bounds_below(space, mapping->last);

		for (; low < high; low /= 2, high /= 2) {
			if (low % 2)
				list_in_node(space, low++, mapping);
			if (high % 2)
				list_in_node(space, --high, mapping);
		}
	}
}

static int seal_space(struct cs_space *space)
{
	size_t nr_nodes;

	if (find_moved_functions(space) || find_bounds(space))
		return -ENOMEM;

	nr_nodes = 2 * (space->bounds.nr - 1);
	space->first = calloc(nr_nodes + 1, sizeof(*space->first));
	if (!space->first)
		return -ENOMEM;

	list_mappings(space);
	for (size_t node = 1; node <= nr_nodes; node++)
		space->first[node] += space->first[node - 1];
	space->lists = calloc(space->first[nr_nodes], sizeof(*space->lists));
	if (!space->lists)
		return -ENOMEM;

	list_mappings(space);
	return 0;
}

int cs_process__seal(struct cs_process *process)
{
	etm_array__for_each(&process->spaces, space) {
		if ((*space)->mappings.nr && seal_space(*space))
			return -ENOMEM;
	}
	return 0;
}

void cs_process__exit(struct cs_process *process)
{
	etm_array__for_each(&process->spaces, space) {
		etm_array__for_each(&(*space)->mappings, mapping)
			cs_mapping__delete(*mapping);
		etm_array__free(&(*space)->mappings);
		etm_array__free(&(*space)->bounds);
		free((*space)->lists);
		free((*space)->first);
		free(*space);
	}
	etm_array__free(&process->spaces);
	etm_array__free(&process->changes);
}

size_t cs_process__changes(const struct cs_process *process, struct cs_span when,
			   const struct cs_change **first)
{
	const struct cs_change *changes = process->changes.at;
	size_t from = etm_bisect(i, 0, process->changes.nr, changes[i].time <= when.from);

	if (from == process->changes.nr)
		return 0;
	*first = &changes[from];
	return etm_bisect(i, from, process->changes.nr, changes[i].time <= when.to) - from;
}

static void consider(struct cs_view *view, struct cs_mapping *mapping)
{
	if (view->mapping && !same_code(view->mapping, mapping))
		view->ambiguous = true;
	view->mapping = view->mapping ?: mapping;
}

/* Consider what was put at @address during @when, and return what was there before. */
static struct cs_mapping *look(struct cs_view *view, const struct cs_space *space, u64 address,
			       struct cs_span when)
{
	size_t below = bounds_below(space, address), nr_bounds = space->bounds.nr;
	struct cs_mapping *const *lists = space->lists, *settled = NULL;

	if (below)
		view->start = max(view->start, space->bounds.at[below - 1]);
	if (below < nr_bounds)
		view->last = min(view->last, space->bounds.at[below] - 1);
	if (!below || below == nr_bounds)
		return NULL;

	for (size_t node = nr_bounds - 1 + below - 1; node; node /= 2) {
		size_t first = space->first[node], end = space->first[node + 1];
		size_t at = etm_bisect(i, first, end, lists[i]->born <= when.from);

		if (at > first && (!settled || lists[at - 1]->order > settled->order))
			settled = lists[at - 1];
		for (; at < end && lists[at]->born <= when.to && !view->ambiguous; at++)
			consider(view, lists[at]);
	}
	return settled;
}

/* The index of the space that the process had at @time. It must have one. */
static size_t space_at(const struct cs_process *process, u64 time)
{
	return etm_bisect(i, 1, process->spaces.nr, process->spaces.at[i]->born <= time) - 1;
}

u64 cs_process__renewed(const struct cs_process *process, u64 time)
{
	u64 born = process->spaces.nr ? process->spaces.at[space_at(process, time)]->born : 0;

	return born <= time ? born : 0;
}

struct cs_view cs_process__view(const struct cs_process *process, u64 address,
				struct cs_span when)
{
	struct cs_view view = { .last = ~0ULL };
	size_t first, last;

	if (!process->spaces.nr)
		return view;

	first = space_at(process, when.from);
	last = max(first, space_at(process, when.to));
	for (size_t i = first; i <= last; i++) {
		const struct cs_space *space = process->spaces.at[i];
		struct cs_mapping *settled = look(&view, space, address, when);

		for (; !settled && space->parent; space = space->parent)
			settled = look(&view, space->parent, address,
				       (struct cs_span){ space->born, space->born });
		if (settled)
			consider(&view, settled);
	}
	if (view.ambiguous)
		view.mapping = NULL;
	return view;
}

bool cs_process__replaced(const struct cs_process *process, u64 start, u64 last,
			  struct cs_span when)
{
	struct cs_view view;

	if (process->spaces.nr && space_at(process, when.from) < space_at(process, when.to))
		return true;

	for (;; start = view.last + 1) {
		view = cs_process__view(process, start, when);
		if (view.ambiguous || view.last >= last)
			return view.ambiguous;
	}
}
