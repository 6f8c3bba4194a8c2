// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>

#include "util/debug.h"
#include "counts.h"

#define MAX_SUMMARY	4096

/* The count of all reasons that share the words of @first, or 0 if an earlier one has them. */
static u64 count_alike(const struct cs_counts *counts, int first)
{
	u64 nr = 0;

	for (int reason = 0; reason < CS_NR_REASONS; reason++) {
		if (cs_reason__lack(reason) != cs_reason__lack(first))
			continue;
		if (reason < first)
			return 0;
		nr += counts->of[reason];
	}
	return nr;
}

void cs_counts__warn_lacking(const struct cs_counts *counts, const char *what)
{
	u64 total = 0, lacking = 0;
	char lines[MAX_SUMMARY];
	int length = 0;

	for (int reason = 0; reason < CS_NR_REASONS; reason++) {
		u64 nr = cs_reason__lack(reason) ? count_alike(counts, reason) : 0;

		total += counts->of[reason];
		lacking += nr;
		if (nr)
			length += scnprintf(lines + length, sizeof(lines) - length,
					    "  %" PRIu64 " %s\n", nr, cs_reason__lack(reason));
	}
	if (lacking)
		ui__warning(CS_PREFIX "%" PRIu64 " of %" PRIu64 " samples got no %s:\n%s", lacking,
			    total, what, lines);
}

static int compare_codes(const void *a, const void *b)
{
	return cs_reason__code(*(const int *)a) - cs_reason__code(*(const int *)b);
}

void cs_counts__warn_gaps(const struct cs_counts *counts)
{
	int found[CS_NR_REASONS], nr = 0, length = 0;
	char lines[MAX_SUMMARY];

	/* Code that cannot be read has had its own message. */
	for (int reason = 0; reason < CS_NR_REASONS; reason++) {
		if (counts->of[reason] && reason != CS_REASON_UNREADABLE)
			found[nr++] = reason;
	}
	qsort(found, nr, sizeof(*found), compare_codes);

	for (int i = 0; i < nr; i++)
		length += scnprintf(lines + length, sizeof(lines) - length, "  %" PRIu64 ": %s\n",
				    counts->of[found[i]], cs_reason__gap(found[i]));
	if (nr)
		ui__warning(CS_PREFIX "The trace has gaps. --itrace=e shows where.\n%s", lines);
}
