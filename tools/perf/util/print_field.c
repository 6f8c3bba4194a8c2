// SPDX-License-Identifier: GPL-2.0
#include "print_field.h"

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

static int put_locked(FILE *fp, const char *str)
{
	const char *p = str;

	while (*p)
		putc_unlocked(*p++, fp);

	return p - str;
}

static int fprint_field(FILE *fp, const char *prefix, int padding, const char *str,
			const char *suffix)
{
	int printed;

	flockfile(fp);
	printed = put_locked(fp, prefix);
	for (; padding > 0; padding--, printed++)
		putc_unlocked(' ', fp);
	printed += put_locked(fp, str);
	printed += put_locked(fp, suffix);
	funlockfile(fp);

	return printed;
}

int fprint_str(FILE *fp, const char *str)
{
	return fwrite(str, 1, strlen(str), fp);
}

int fprint_right(FILE *fp, int width, const char *str, const char *suffix)
{
	return fprint_field(fp, "", width - (int)strlen(str), str, suffix);
}

int fprint_dec(FILE *fp, int width, u64 val, const char *suffix)
{
	char buf[PUT_DEC_MAX + 1], *end = put_dec(buf, 0, val);

	*end = '\0';
	return fprint_field(fp, "", width - (end - buf), buf, suffix);
}

int fprint_int(FILE *fp, int width, int val, const char *suffix)
{
	if (val < 0)
		return fprintf(fp, "%*d%s", width, val, suffix);

	return fprint_dec(fp, width, val, suffix);
}

int fprint_hex(FILE *fp, const char *prefix, int width, u64 val)
{
	char buf[PUT_HEX_MAX + 1], *end = put_hex(buf, val);

	*end = '\0';
	return fprint_field(fp, prefix, width - (end - buf), buf, "");
}
