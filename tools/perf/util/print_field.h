/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Numbers and strings as printf() would print them, at a fraction of its cost.
 * For the few fields that are printed once per sample or per branch.
 *
 * put_*() write to the caller's buffer, add no terminator and return the end of
 * the text. fprint_*() return the number of characters, like fprintf().
 */
#ifndef __PERF_PRINT_FIELD_H
#define __PERF_PRINT_FIELD_H

#include <endian.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <linux/types.h>

#define PUT_HEX_MAX	16
#define PUT_DEC_MAX	20
/* The longest prefix or suffix that fprint_*() take. */
#define FPRINT_AFFIX_MAX 4

/* The eight digits of @val, in the order of memory. */
static inline u64 hex_digits(u32 val)
{
	const u64 ones = 0x0101010101010101ULL;
	u64 nibbles = val, letters;

	nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffffULL;
	nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ffULL;
	nibbles = (nibbles | nibbles << 4) & 0x0f0f0f0f0f0f0f0fULL;
	letters = (nibbles + 6 * ones) >> 4 & ones;

	return htobe64(nibbles + '0' * ones + ('a' - '0' - 10) * letters);
}

/* "%llx". Overwrites PUT_HEX_MAX bytes, however short the number. */
static inline char *put_hex(char *p, u64 val)
{
	int zeros = __builtin_clzll(val | 1) / 4;
	u64 high, low;

	val <<= 4 * zeros;
	high = hex_digits(val >> 32);
	low = hex_digits(val);
	memcpy(p, &high, sizeof(high));
	memcpy(p + sizeof(high), &low, sizeof(low));

	return p + PUT_HEX_MAX - zeros;
}

/* "%0*llu", where @width is at most PUT_DEC_MAX */
char *put_dec(char *p, int width, u64 val);

/* "%s" */
int fprint_str(FILE *fp, const char *str);
/* "%*s%s", where @width is not negative */
int fprint_right(FILE *fp, int width, const char *str, const char *suffix);
/* "%*llu%s" */
int fprint_dec(FILE *fp, int width, u64 val, const char *suffix);
/* "%*d%s" */
int fprint_int(FILE *fp, int width, int val, const char *suffix);
/* "%s%*llx" */
int fprint_hex(FILE *fp, const char *prefix, int width, u64 val);
/* "%5llu.%06llu: " of a time in nanoseconds, or with nine places. One thread at a time may. */
int fprint_time(FILE *fp, u64 time, bool nanosecs);

#endif /* __PERF_PRINT_FIELD_H */
