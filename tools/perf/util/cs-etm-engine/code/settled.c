// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/kernel.h>

#include "settled.h"

/* A refusal is for one address, so there could be as many as there are instructions. */
#define MAX_REFUSALS	(8 << CS_SETTLED_BITS)

struct cs_answer {
	struct cs_answer *next;
	struct cs_question question;
	u64 start;
	struct etm_image *image;
};

/* Code is filed under its view, and a refusal under its address. */
static size_t bucket_of(const struct cs_question *question, bool refused)
{
	return hash_64((uintptr_t)question->view.mapping +
		       (refused ? question->address : question->view.start), CS_SETTLED_BITS);
}

static bool answers(const struct cs_answer *answer, const struct cs_question *question)
{
	const struct cs_question *asked = &answer->question;

	return asked->view.mapping == question->view.mapping &&
	       asked->view.start == question->view.start && asked->view.last == question->view.last &&
	       asked->el == question->el && asked->aarch64 == question->aarch64 &&
	       (answer->image ? question->address - answer->start < answer->image->size :
				question->address == asked->address);
}

static const struct cs_answer *look(const struct cs_settled *settled,
				    const struct cs_question *question, bool refused)
{
	const struct cs_answer *answer =
		__atomic_load_n(&settled->buckets[bucket_of(question, refused)], __ATOMIC_ACQUIRE);

	while (answer && !answers(answer, question))
		answer = answer->next;
	return answer;
}

bool cs_settled__find(const struct cs_settled *settled, const struct cs_question *question,
		      struct etm_region *region)
{
	const struct cs_answer *answer = look(settled, question, /*refused=*/false) ?:
					 look(settled, question, /*refused=*/true);

	if (answer) {
		region->start = answer->start;
		region->image = answer->image;
	}
	return answer;
}

void cs_settled__add(struct cs_settled *settled, const struct cs_question *question,
		     const struct etm_region *region)
{
	struct cs_answer **bucket = &settled->buckets[bucket_of(question, !region)], *answer;

	if (!region && settled->nr_refusals++ >= MAX_REFUSALS)
		return;

	answer = malloc(sizeof(*answer));
	if (!answer)
		return;

	*answer = (struct cs_answer){ .next = *bucket, .question = *question };
	if (region) {
		answer->start = region->start;
		answer->image = region->image;
	}
	__atomic_store_n(bucket, answer, __ATOMIC_RELEASE);
}

void cs_settled__exit(struct cs_settled *settled)
{
	for (size_t i = 0; i < ARRAY_SIZE(settled->buckets); i++) {
		for (struct cs_answer *answer = settled->buckets[i], *next; answer; answer = next) {
			next = answer->next;
			free(answer);
		}
	}
}
