/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Branch entries in perf script's FROM/TO/EVENT/INTX/ABORT/CYCLES/TYPE/SPEC
 * syntax. Both functions return the number of characters printed.
 */
#ifndef __PERF_PRINT_BRSTACK_H
#define __PERF_PRINT_BRSTACK_H

#include <stdio.h>
#include <linux/types.h>

struct branch_entry;

/* What follows TO. */
int branch_entry__fprintf_flags(struct branch_entry *entry, FILE *fp);

/* Whole entries, with FROM and TO as plain addresses. One thread at a time may. */
int branch_entries__fprintf(struct branch_entry *entries, u64 nr, FILE *fp);

#endif /* __PERF_PRINT_BRSTACK_H */
