// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/event.h"
#include "util/text-copy.h"
#include "text.h"

static u16 cpumode_of(const union perf_event *event)
{
	return event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

bool cs_text__takes(const union perf_event *event)
{
	switch (event->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return cpumode_of(event) == PERF_RECORD_MISC_KERNEL ||
		       cpumode_of(event) == PERF_RECORD_MISC_GUEST_KERNEL;
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_TEXT_POKE:
		return true;
	default:
		return false;
	}
}

static int add_pending(struct cs_text *text, struct cs_mapping *mapping, u64 time)
{
	if (!mapping || etm_array__add(&text->pending, mapping)) {
		cs_mapping__delete(mapping);
		return -ENOMEM;
	}
	mapping->born = time;
	mapping->order = text->pending.nr;
	return 0;
}

/* Code was made or removed. Its last byte is left out of a range that wraps. */
static int add_unknown(struct cs_text *text, u64 start, u64 size, u64 time)
{
	size = min(size, ~start);
	return size ? add_pending(text, cs_mapping__alloc(CS_SOURCE_UNKNOWN, start, size, "", 0),
				  time) : 0;
}

/* perf makes these up as it starts, or with --tail-synthesize as it ends. */
static int add_mmap(struct cs_text *text, const union perf_event *event)
{
	bool guest = cpumode_of(event) == PERF_RECORD_MISC_GUEST_KERNEL;
	struct cs_mapping *mapping, **kernel = guest ? &text->guest : &text->kernel;
	int err = cs_mapping__new(event, &mapping);

	if (!mapping)
		return err;

	mapping->source = CS_SOURCE_FILE;
	if (strstarts(mapping->name, "[kernel.") || strstarts(mapping->name, "[guest.kernel.")) {
		cs_mapping__delete(*kernel);
		*kernel = mapping;
	} else if (!guest && mapping->name[0]) {
		err = add_pending(text, mapping, 0);
	} else {
		cs_mapping__delete(mapping);
	}
	return err;
}

static bool goes_on_at(const struct cs_mapping *mapping, u64 address)
{
	return mapping && mapping->source == CS_SOURCE_BYTES && !mapping->born &&
	       mapping->last + 1 == address;
}

static int append(struct cs_mapping *mapping, const u8 *bytes, size_t size)
{
	if (!mapping || etm_array__reserve(&mapping->bytes, size))
		return -ENOMEM;

	memcpy(mapping->bytes.at + mapping->bytes.nr, bytes, size);
	mapping->bytes.nr += size;
	mapping->last = mapping->start + mapping->bytes.nr - 1;
	return 0;
}

static int add_poke(struct cs_text *text, const union perf_event *event, bool saved, u64 time)
{
	const struct perf_record_text_poke_event *poke = &event->text_poke;
	struct cs_mapping *mapping = text->pending.nr ? *etm_array__last(&text->pending) : NULL;
	size_t header = offsetof(typeof(*poke), bytes);

	if (event->header.size < header ||
	    header + poke->old_len + poke->new_len > event->header.size)
		return 0;
	text->unwatched |= saved && !poke->new_len;
	if (!poke->new_len || poke->new_len > ~poke->addr)
		return add_unknown(text, poke->addr, poke->old_len, time);

	if (cpumode_of(event) == PERF_RECORD_MISC_USER && saved) {
		text->vdso = text->vdso ?: cs_mapping__alloc(CS_SOURCE_BYTES, poke->addr, 1, "", 0);
		if (text->vdso && text->vdso->start + text->vdso->bytes.nr != poke->addr)
			return 0;
		return append(text->vdso, poke->bytes, poke->new_len);
	}
	if (cpumode_of(event) != PERF_RECORD_MISC_KERNEL)
		return 0;

	text->saved |= saved;
	if (!saved || !goes_on_at(mapping, poke->addr)) {
		mapping = cs_mapping__alloc(CS_SOURCE_BYTES, poke->addr, 1, "", 0);
		if (add_pending(text, mapping, saved ? 0 : time))
			return -ENOMEM;
	}
	return append(mapping, poke->bytes + poke->old_len, poke->new_len);
}

int cs_text__add(struct cs_text *text, const union perf_event *event,
		 const struct perf_sample *sample, u64 time)
{
	switch (event->header.type) {
	case PERF_RECORD_TEXT_POKE:
		return add_poke(text, event, text_copy__is_record(event, sample), time);
	case PERF_RECORD_KSYMBOL:
		/* One with no time is of a BPF program that was there from the start. */
		return time && event->header.size >= offsetof(struct perf_record_ksymbol, name) ?
		       add_unknown(text, event->ksymbol.addr, event->ksymbol.len, time) : 0;
	default:
		return add_mmap(text, event);
	}
}

/*
 * Later ones lie over earlier ones. A module's length includes its data, which is
 * elsewhere, so it can reach over the next module.
 */
static int compare_mappings(const void *left, const void *right)
{
	const struct cs_mapping *a = *(void *const *)left, *b = *(void *const *)right;
	bool a_file = a->source == CS_SOURCE_FILE, b_file = b->source == CS_SOURCE_FILE;

	return etm_compare(a->born, b->born) ?: b_file - a_file ?:
	       (a_file ? etm_compare(a->start, b->start) : 0) ?: etm_compare(a->order, b->order);
}

int cs_text__seal(struct cs_text *text)
{
	int err = add_pending(text, cs_mapping__alloc(CS_SOURCE_FILE, 0, ~0ULL, "", 0), 0);

	etm_array__sort(&text->pending, compare_mappings);
	etm_array__for_each(&text->pending, mapping) {
		struct cs_change change = { .time = (*mapping)->born, .tid = -1 };

		if (cs_process__map(&text->space, *mapping, change))
			err = -ENOMEM;
	}
	etm_array__free(&text->pending);
	return err ?: cs_process__seal(&text->space);
}

void cs_text__exit(struct cs_text *text)
{
	etm_array__for_each(&text->pending, mapping)
		cs_mapping__delete(*mapping);
	etm_array__free(&text->pending);
	cs_process__exit(&text->space);
	cs_mapping__delete(text->kernel);
	cs_mapping__delete(text->guest);
	cs_mapping__delete(text->vdso);
}
