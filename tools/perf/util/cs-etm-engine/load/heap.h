/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The engine touches some megabytes of fresh memory in as many milliseconds, and a fault
 * for each small page of that would take a tenth of the time.
 */
#ifndef __PERF_CS_HEAP_H
#define __PERF_CS_HEAP_H

/* Ask for huge pages for what the process allocates next. Call before any worker starts. */
void cs_heap__prefer_huge_pages(void);

#endif /* __PERF_CS_HEAP_H */
