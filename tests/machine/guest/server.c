// SPDX-License-Identifier: GPL-2.0
/*
 * The program of docs/latency.md. It answers requests from a cache, and one of
 * them is slow: it finds the cache full, and eviction takes quadratic time.
 */
#include <stdio.h>
#include <stdlib.h>

#define OPAQUE		__attribute((noipa))
#define SLOTS		512
#define REQUESTS	700

static struct slot {
	unsigned long key;
	unsigned long used;	/* the number of the last request for it; 0 if it is free */
} cache[SLOTS];

static unsigned long now;
static int nr_used;

static OPAQUE unsigned long parse(const char *request)
{
	return strtoul(request + sizeof("GET"), NULL, 10);
}

static OPAQUE struct slot *oldest(void)
{
	struct slot *best = NULL;

	for (struct slot *slot = cache; slot < cache + SLOTS; slot++) {
		if (slot->used && (!best || slot->used < best->used))
			best = slot;
	}
	return best;
}

static OPAQUE void evict(void)
{
	for (; nr_used > SLOTS / 2; nr_used--)
		oldest()->used = 0;
}

static OPAQUE struct slot *find(unsigned long key)
{
	unsigned int i = key % SLOTS;

	while (cache[i].used && cache[i].key != key)
		i = (i + 1) % SLOTS;
	return &cache[i];
}

static OPAQUE unsigned long handle(const char *request)
{
	unsigned long key = parse(request);
	struct slot *slot;

	if (nr_used == SLOTS)
		evict();
	slot = find(key);
	nr_used += !slot->used;
	*slot = (struct slot){ key, ++now };
	return slot - cache;
}

int main(void)
{
	unsigned long sum = 0;
	char request[32];

	for (int i = 0; i < REQUESTS; i++) {
		snprintf(request, sizeof(request), "GET %d", i * 7);
		sum += handle(request);
	}
	printf("%lu\n", sum);
	return 0;
}
