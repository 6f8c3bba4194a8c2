// SPDX-License-Identifier: GPL-2.0
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/mman.h>
#include <linux/compiler.h>
#include <linux/sizes.h>

#include "heap.h"

/* A command that needs more runs long enough for its faults not to matter. */
#define HUGE_PART	SZ_32M

/* Anything larger still gets a mapping of its own, and grows with no copy. */
#define MAX_BLOCK	SZ_4M

/* glibc does this itself only if told through the environment. */
void cs_heap__prefer_huge_pages(void)
{
#ifdef __GLIBC__
	char *start = sbrk(0), *end;
	static void *filler;

	if (filler)
		return;

	/* Workers seldom allocate. An arena of their own would grow a page at a time. */
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_MMAP_THRESHOLD, MAX_BLOCK);
	mallopt(M_TOP_PAD, HUGE_PART);

	/* This makes the heap grow, and takes what lies before the first huge page out of use. */
	WRITE_ONCE(filler, malloc(SZ_2M));
	start += -(uintptr_t)start % SZ_2M;
	end = sbrk(0);
	if (end > start)
		madvise(start, end - start, MADV_HUGEPAGE);
#endif
}
