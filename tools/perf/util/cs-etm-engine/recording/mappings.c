// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <linux/interval_tree_generic.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/event.h"
#include "util/map.h"
#include "mappings.h"

/* An address space, from a fork or exec to the next. After a fork it lies over its parent's. */
struct cs_space {
	u64 born;
	const struct cs_space *parent;
	struct rb_root_cached mappings;
	size_t nr_mappings;
};

#define MAPPING_START(mapping)	((mapping)->start)
#define MAPPING_LAST(mapping)	((mapping)->last)

INTERVAL_TREE_DEFINE(struct cs_mapping, node, u64, subtree_last, MAPPING_START, MAPPING_LAST,
		     static __maybe_unused, tree)

#define space__for_each_overlap(space, mapping, start, last)				\
	for (struct cs_mapping *mapping =						\
		     tree_iter_first((struct rb_root_cached *)&(space)->mappings, start, last); \
	     mapping; mapping = tree_iter_next(mapping, start, last))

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

int cs_mapping__new(const union perf_event *event, struct cs_mapping **new)
{
	const struct perf_record_mmap *mmap = &event->mmap;
	bool second_form = event->header.type == PERF_RECORD_MMAP2;
	const char *name = second_form ? event->mmap2.filename : mmap->filename;
	size_t length = strnlen(name, (const char *)event + event->header.size - name);
	u16 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct cs_mapping *mapping;

	*new = NULL;
	if (cpumode == PERF_RECORD_MISC_KERNEL || cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
	    (event->header.misc & PERF_RECORD_MISC_MMAP_DATA) ||
	    mmap->start + mmap->len <= mmap->start)
		return 0;

	mapping = zalloc(sizeof(*mapping) + length + 1);
	if (!mapping)
		return -ENOMEM;

	mapping->start = mmap->start;
	mapping->last = mmap->start + mmap->len - 1;
	mapping->pgoff = mmap->pgoff;
	mapping->prot = PROT_EXEC;
	mapping->pid = mmap->pid;
	mapping->tid = mmap->tid;
	mapping->id = dso_id_empty;
	memcpy(mapping->name, name, length);
	if (second_form)
		read_mmap2(mapping, &event->mmap2);
	*new = mapping;
	return 0;
}

/* Whether the two put the same code wherever they overlap. Anonymous code is never read. */
static bool same_code(const struct cs_mapping *a, const struct cs_mapping *b)
{
	return !strcmp(a->name, b->name) && !dso_id__cmp(&a->id, &b->id) &&
	       (a->start - a->pgoff == b->start - b->pgoff || is_anon_memory(a->name));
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

static bool replaces_code(const struct cs_space *space, const struct cs_mapping *new)
{
	for (u64 until = new->born; space; until = space->born, space = space->parent) {
		space__for_each_overlap(space, old, new->start, new->last) {
			if (old->born <= until && !same_code(old, new))
				return true;
		}
	}
	return false;
}

int cs_process__map(struct cs_process *process, struct cs_mapping *mapping,
		    struct cs_change change)
{
	struct cs_space *space;
	bool replaces;

	if (!process->spaces.nr && add_space(process, NULL, 0)) {
		free(mapping);
		return -ENOMEM;
	}

	space = newest_space(process);
	mapping->born = change.time;
	mapping->order = space->nr_mappings++;
	replaces = replaces_code(space, mapping);
	tree_insert(mapping, &space->mappings);
	return replaces ? etm_array__add(&process->changes, change) : 0;
}

static void free_mappings(struct rb_node *node)
{
	if (node) {
		free_mappings(node->rb_left);
		free_mappings(node->rb_right);
		free(rb_entry(node, struct cs_mapping, node));
	}
}

void cs_process__exit(struct cs_process *process)
{
	etm_array__for_each(&process->spaces, space) {
		free_mappings((*space)->mappings.rb_root.rb_node);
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
	view->start = max(view->start, mapping->start);
	view->last = min(view->last, mapping->last);
}

/* Consider what was at @address at the start of @when, and what was put there during it. */
static void look(struct cs_view *view, const struct cs_space *space, u64 address,
		 struct cs_span when)
{
	struct cs_mapping *settled = NULL;

	for (; space && !settled; space = space->parent) {
		space__for_each_overlap(space, mapping, address, address) {
			if (mapping->born <= when.from) {
				if (!settled || mapping->order > settled->order)
					settled = mapping;
			} else if (mapping->born <= when.to) {
				consider(view, mapping);
			}
		}
		when.from = when.to = space->born;
	}
	if (settled)
		consider(view, settled);
}

/* Shrink the view until no mapping that misses @address reaches into it. */
static void narrow(struct cs_view *view, const struct cs_space *space, u64 address, u64 until)
{
	for (; space; until = space->born, space = space->parent) {
		u64 start = view->start, last = view->last;

		space__for_each_overlap(space, mapping, start, last) {
			if (mapping->born > until || same_code(mapping, view->mapping))
				continue;
			if (mapping->last < address)
				view->start = max(view->start, mapping->last + 1);
			else if (mapping->start > address)
				view->last = min(view->last, mapping->start - 1);
		}
	}
}

struct cs_view cs_process__view(const struct cs_process *process, u64 address,
				struct cs_span when)
{
	struct cs_space *const *spaces = process->spaces.at;
	struct cs_view view = { .last = ~0ULL };
	size_t first, end;

	if (!process->spaces.nr)
		return view;

	first = etm_bisect(i, 1, process->spaces.nr, spaces[i]->born <= when.from) - 1;
	end = etm_bisect(i, first + 1, process->spaces.nr, spaces[i]->born <= when.to);
	for (size_t i = first; i < end; i++)
		look(&view, spaces[i], address, when);
	if (view.ambiguous)
		view.mapping = NULL;

	for (size_t i = first; i < end && view.mapping; i++)
		narrow(&view, spaces[i], address, when.to);
	return view;
}
