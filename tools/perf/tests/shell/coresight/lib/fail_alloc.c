// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into perf, this makes one allocation fail: the first from the FAIL_SITE'th
 * place to allocate. Only code of perf's from offset FAIL_FROM to FAIL_TO counts, by
 * itself or through one helper. The file "failed" then gets the offsets of the calls.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define OWN_FRAMES	2
#define SITE_FRAMES	3
#define MAX_SITES	4096

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nr, size_t size);
void *__libc_realloc(void *old, size_t size);

static uintptr_t base, from, to, sites[MAX_SITES];
static size_t nr_sites, doomed;
static __thread bool armed;

/* The program comes before its libraries. */
static int find_base(struct dl_phdr_info *info, size_t size, void *data)
{
	base = info->dlpi_addr;
	return 1;
}

static __attribute__((constructor)) void arm(void)
{
	from = strtoul(getenv("FAIL_FROM"), NULL, 16);
	to = strtoul(getenv("FAIL_TO"), NULL, 16);
	doomed = strtoul(getenv("FAIL_SITE"), NULL, 10);
	dl_iterate_phdr(find_base, NULL);
	unsetenv("LD_PRELOAD");
	armed = true;
}

static bool is_doomed(void *const *frames)
{
	uintptr_t site = 0;
	bool counts = false;

	for (int i = 0; i < SITE_FRAMES; i++) {
		site = site * 1000003 + (uintptr_t)frames[i];
		counts |= i < 2 && (uintptr_t)frames[i] - base - from < to - from;
	}
	for (size_t i = 0; counts && i < nr_sites; i++)
		counts = sites[i] != site;
	if (!counts || nr_sites == MAX_SITES)
		return false;

	sites[nr_sites++] = site;
	return nr_sites == doomed;
}

static bool fails(void)
{
	void *frames[OWN_FRAMES + SITE_FRAMES] = {};
	FILE *file;

	if (!armed)
		return false;

	/* backtrace() and fopen() allocate too. */
	armed = false;
	backtrace(frames, OWN_FRAMES + SITE_FRAMES);
	if (!is_doomed(frames + OWN_FRAMES)) {
		armed = true;
		return false;
	}

	file = fopen("failed", "w");
	for (int i = 0; i < SITE_FRAMES; i++)
		fprintf(file, "%#lx\n", (unsigned long)frames[OWN_FRAMES + i] - base - 1);
	fclose(file);
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t nr, size_t size)
{
	return fails() ? NULL : __libc_calloc(nr, size);
}

void *realloc(void *old, size_t size)
{
	return fails() ? NULL : __libc_realloc(old, size);
}
