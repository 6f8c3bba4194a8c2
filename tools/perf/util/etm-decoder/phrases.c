// SPDX-License-Identifier: GPL-2.0
#include "phrases.h"

#define MAX_PHRASES	(ETM_PHRASE_TABLE_SIZE / sizeof(struct etm_phrase) / 2)
#define MAX_BRANCHES	(7 * MAX_PHRASES)

static void start(struct etm_phrases *phrases)
{
	if (!phrases->table)
		phrases->table = aligned_alloc(__alignof__(*phrases->table), ETM_PHRASE_TABLE_SIZE);
	if (!phrases->store)
		phrases->store = calloc(MAX_BRANCHES + ETM_PHRASE_STEP, sizeof(*phrases->store));
	if (!phrases->table || !phrases->store)
		return;

	memset(phrases->table, 0, ETM_PHRASE_TABLE_SIZE);
	phrases->free = MAX_PHRASES;
	phrases->stored = 0;
	phrases->age = 0;
}

bool etm_phrases__begin(struct etm_phrases *phrases, size_t size)
{
	phrases->age += size;
	if (!phrases->free && phrases->age >= ETM_PHRASE_MIN_AGE)
		start(phrases);
	return phrases->free;
}

void etm_phrases__exit(struct etm_phrases *phrases)
{
	free(phrases->table);
	free(phrases->store);
	*phrases = (struct etm_phrases){};
}

bool etm_phrases__add(struct etm_phrases *phrases, const struct etm_phrase *phrase)
{
	size_t nr = phrase->size / sizeof(*phrase->branches);
	struct etm_phrase *slot;

	if (phrases->stored + nr > MAX_BRANCHES)
		phrases->free = 0;
	if (!phrases->free)
		return false;

	etm_phrases__find(phrases->table, phrase->block, phrase->packets, &slot);
	*slot = *phrase;
	slot->branches = memcpy(phrases->store + phrases->stored, phrase->branches, phrase->size);
	phrases->stored += nr;
	phrases->free--;
	return true;
}
