// SPDX-License-Identifier: GPL-2.0
#include "print_field.h"

#include <linux/time64.h>

/* Wider fields are rare, and left to fprintf(). */
#define FIELD_MAX	32

char *put_dec(char *p, int width, u64 val)
{
	char digits[PUT_DEC_MAX];
	int len = 0;

	do {
		digits[len++] = '0' + val % 10;
		val /= 10;
	} while (val || len < width);

	while (len)
		*p++ = digits[--len];

	return p;
}

/* For a prefix or suffix, which is too short to be worth a call. */
static char *put_affix(char *p, const char *affix)
{
	for (int i = 0; i < FPRINT_AFFIX_MAX && affix[i]; i++)
		*p++ = affix[i];

	return p;
}

/* One stdio call for the whole field: they cost more than the formatting. */
static int fprint_field(FILE *fp, const char *prefix, int width, const char *str, int len,
			const char *suffix)
{
	char buf[FIELD_MAX + 2 * FPRINT_AFFIX_MAX], *p;

	if (width > FIELD_MAX || len > FIELD_MAX)
		return fprintf(fp, "%s%*.*s%s", prefix, width, len, str, suffix);

	p = put_affix(buf, prefix);
	if (width > len) {
		memset(p, ' ', FIELD_MAX);
		p += width - len;
	}
	p = put_affix(mempcpy(p, str, len), suffix);

	return fwrite(buf, 1, p - buf, fp);
}

int fprint_str(FILE *fp, const char *str)
{
	/* Most are separators. */
	if (!str[0])
		return 0;
	if (!str[1])
		return putc(str[0], fp) != EOF;

	return fwrite(str, 1, strlen(str), fp);
}

int fprint_right(FILE *fp, int width, const char *str, const char *suffix)
{
	if (!width && !suffix[0])
		return fprint_str(fp, str);

	return fprint_field(fp, "", width, str, strlen(str), suffix);
}

int fprint_dec(FILE *fp, int width, u64 val, const char *suffix)
{
	char buf[FIELD_MAX + FPRINT_AFFIX_MAX], *end = buf + FIELD_MAX, *p = end;

	if (width > FIELD_MAX)
		return fprintf(fp, "%*llu%s", width, (unsigned long long)val, suffix);

	memset(buf, ' ', FIELD_MAX);
	do {
		*--p = '0' + val % 10;
		val /= 10;
	} while (val);
	if (end - p < width)
		p = end - width;

	return fwrite(p, 1, put_affix(end, suffix) - p, fp);
}

int fprint_int(FILE *fp, int width, int val, const char *suffix)
{
	if (val < 0)
		return fprintf(fp, "%*d%s", width, val, suffix);

	return fprint_dec(fp, width, val, suffix);
}

int fprint_hex(FILE *fp, const char *prefix, int width, u64 val)
{
	char buf[2 * PUT_HEX_MAX], *digits = buf + PUT_HEX_MAX;
	int len = put_hex(digits, val) - digits;

	if (prefix[0] || width > PUT_HEX_MAX)
		return fprint_field(fp, prefix, width, digits, len, "");

	/* An address, which is worth padding where it is. */
	memset(buf, ' ', PUT_HEX_MAX);
	width = width > len ? width : len;
	return fwrite(digits + len - width, 1, width, fp);
}

static char *put_three_digits(char *p, unsigned int val)
{
	*p++ = '0' + val / 100;
	*p++ = '0' + val / 10 % 10;
	*p++ = '0' + val % 10;

	return p;
}

int fprint_time(FILE *fp, u64 time, bool nanosecs)
{
	/* The last time, up to its milliseconds. The next is seldom far from it. */
	static char text[PUT_DEC_MAX + sizeof(".000000000: ")];
	static u64 msecs = ~0ULL;
	static int len;
	u32 nsecs = time % NSEC_PER_MSEC;
	char *p;

	if (time / NSEC_PER_MSEC != msecs) {
		msecs = time / NSEC_PER_MSEC;
		len = sprintf(text, "%5llu.%03llu", (unsigned long long)msecs / MSEC_PER_SEC,
			      (unsigned long long)msecs % MSEC_PER_SEC);
	}

	p = put_three_digits(text + len, nsecs / NSEC_PER_USEC);
	if (nanosecs)
		p = put_three_digits(p, nsecs % NSEC_PER_USEC);
	p = mempcpy(p, ": ", 2);

	return fwrite(text, 1, p - text, fp);
}
