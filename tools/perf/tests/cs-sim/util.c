// SPDX-License-Identifier: GPL-2.0
#include "util.h"

static u64 random_state;

void *xrealloc(void *old, size_t size)
{
	void *new = realloc(old, size ?: 1);

	if (!new)
		die("out of memory");
	return new;
}

void *xzalloc(size_t size)
{
	return memset(xrealloc(NULL, size), 0, size);
}

char *join(const char *head, const char *tail)
{
	char *both;

	if (asprintf(&both, "%s%s", head, tail) < 0)
		die("out of memory");
	return both;
}

FILE *xfopen(const char *name, const char *mode)
{
	FILE *file = fopen(name, mode);

	if (!file)
		err(1, "%s", name);
	return file;
}

void xfclose(FILE *file)
{
	if (ferror(file) || fclose(file))
		err(1, "cannot read or write a file");
}

struct bytes read_file(const char *name)
{
	FILE *file = xfopen(name, "r");
	struct bytes all = {};
	size_t got;

	while ((got = fread(vec_reserve(&all, BIT(16)), 1, BIT(16), file)))
		all.nr += got;
	xfclose(file);
	return all;
}

void put(struct bytes *to, const void *data, size_t size)
{
	if (size)
		memcpy(vec_reserve(to, size), data, size);
	to->nr += size;
}

void put_fill(struct bytes *to, u8 value, size_t count)
{
	if (count)
		memset(vec_reserve(to, count), value, count);
	to->nr += count;
}

void put_le(struct bytes *to, u64 value, int size)
{
	for (int i = 0; i < size; i++)
		put_u8(to, value >> 8 * i);
}

void drop_front(struct bytes *from, size_t count)
{
	from->nr -= count;
	if (from->nr)
		memmove(from->at, from->at + count, from->nr);
}

void random_seed(u64 seed)
{
	random_state = seed;
}

u64 random_below(u64 limit)
{
	/* Knuth's MMIX generator; only its high bits are any good. */
	random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (__uint128_t)random_state * limit >> 64;
}

u64 random_about(u64 mean)
{
	return mean ? mean / 2 + 1 + random_below(mean) : NEVER;
}
