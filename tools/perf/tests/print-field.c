// SPDX-License-Identifier: GPL-2.0
/* The hand-written formatters must print what printf() does. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "tests.h"
#include "util/branch.h"
#include "util/names-epoch.h"
#include "util/print_brstack.h"
#include "util/print_cache.h"
#include "util/print_field.h"
#include "util/sample.h"
#include "util/time-utils.h"

/* Two texts that should come out the same. */
struct texts {
	FILE	*got, *want;
	char	*got_text, *want_text;
	size_t	got_len, want_len;
	size_t	printed;	/* what the formatters said they wrote to @got */
};

static bool texts__init(struct texts *t)
{
	t->printed = 0;
	t->got = open_memstream(&t->got_text, &t->got_len);
	t->want = open_memstream(&t->want_text, &t->want_len);
	return t->got && t->want;
}

static int texts__finish(struct texts *t)
{
	size_t at = 0;
	bool same;

	fclose(t->got);
	fclose(t->want);
	while (t->want_text[at] && t->got_text[at] == t->want_text[at])
		at++;

	same = at == t->want_len && at == t->got_len && at == t->printed;
	if (!same)
		pr_debug("FAILED at byte %zu of %zu: \"%.40s\", not \"%.40s\"\n",
			 at, t->printed, t->got_text + at, t->want_text + at);
	free(t->got_text);
	free(t->want_text);
	return same ? TEST_OK : TEST_FAIL;
}

static void print_number(struct texts *t, u64 val)
{
	char time[32];

	for (int width = 0; width <= 40; width += 8) {
		t->printed += fprint_hex(t->got, "+0x", width, val);
		t->printed += fprint_hex(t->got, "", width, val);
		t->printed += fprint_dec(t->got, width, val, " ");
		t->printed += fprint_int(t->got, width, val, ": ");
		fprintf(t->want, "+0x%*" PRIx64 "%*" PRIx64 "%*" PRIu64 " %*d: ",
			width, val, width, val, width, val, width, (int)val);
	}

	t->printed += timestamp__scnprintf_usec(val, time, sizeof(time));
	fprint_str(t->got, time);
	t->printed += fprint_right(t->got, 12, time, "\n");
	snprintf(time, sizeof(time), "%" PRIu64 ".%06" PRIu64,
		 val / 1000000000, val % 1000000000 / 1000);
	fprintf(t->want, "%s%12s\n", time, time);

	t->printed += fprint_time(t->got, val, /*nanosecs=*/false);
	t->printed += fprint_time(t->got, val, /*nanosecs=*/true);
	fprintf(t->want, "%12s: %5" PRIu64 ".%09" PRIu64 ": ", time, val / 1000000000,
		val % 1000000000);
}

static int test__fields(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct texts t;

	TEST_ASSERT_VAL("memory", texts__init(&t));
	for (int bit = 0; bit < 64; bit++) {
		print_number(&t, 1ULL << bit);
		print_number(&t, ~0ULL >> bit);
		print_number(&t, 0xfedcba9876543210ULL >> bit);
	}
	for (u64 power = 1; power < ULLONG_MAX / 10; power *= 10) {
		print_number(&t, power - 1);
		print_number(&t, power);
	}

	return texts__finish(&t);
}

static int test__branch_entries(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		struct branch_entry	entry;
		const char		*text;
	} cases[] = {
		{ { 0, 0, {} }, " 0x0/0x0/-/-/-/0//- " },
		{ { 0x400a1c, 0x4009f0, { .type = PERF_BR_COND, .priv = PERF_BR_PRIV_USER } },
		  " 0x400a1c/0x4009f0/-/-/-/0/COND/- " },
		{ { 1, 2, { .predicted = 1, .cycles = 7, .type = PERF_BR_RET } },
		  " 0x1/0x2/P/-/-/7/RET/- " },
		{ { 1, 2, { .mispred = 1, .in_tx = 1 } }, " 0x1/0x2/M/X/-/0//- " },
		{ { 1, 2, { .predicted = 1, .not_taken = 1 } }, " 0x1/0x2/PN/-/-/0//- " },
		{ { 1, 2, { .not_taken = 1, .abort = 1 } }, " 0x1/0x2/MN/-/A/0//- " },
		{ { 1, 2, { .type = PERF_BR_EXTEND_ABI, .new_type = 15 } },
		  " 0x1/0x2/-/-/-/0/(null)/- " },
		{ { ~0ULL, 0xffff800080010000,
		    { .mispred = 1, .not_taken = 1, .cycles = 65535, .type = PERF_BR_EXTEND_ABI,
		      .new_type = PERF_BR_NEW_FAULT_DATA, .spec = PERF_BR_NON_SPEC_CORRECT_PATH } },
		  " 0xffffffffffffffff/0xffff800080010000/MN/-/-/65535/FAULT_DATA/NON_SPEC_CORRECT_PATH " },
	};
	/* Enough to fill the formatter's buffer many times. */
	static struct branch_entry entries[1024];
	struct texts t;

	TEST_ASSERT_VAL("memory", texts__init(&t));
	for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
		entries[i] = cases[i % ARRAY_SIZE(cases)].entry;
		fputs(cases[i % ARRAY_SIZE(cases)].text, t.want);
	}
	t.printed += branch_entries__fprintf(entries, ARRAY_SIZE(entries), t.got);
	t.printed += branch_entry__fprintf_flags(&entries[2], t.got);
	fputs("/P/-/-/7/RET/- ", t.want);

	return texts__finish(&t);
}

static int print_weight(struct perf_sample *sample, FILE *fp)
{
	return fprintf(fp, "<%" PRIu64 ">", sample->weight);
}

static void print_sample(struct print_cache *cache, struct perf_sample *sample, const char *name,
			 FILE *fp)
{
	fprintf(fp, "%p %u/%u %u %u %u ", sample->evsel, sample->pid, sample->tid, sample->cpu,
		sample->misc, sample->cpumode);
	if (!sample->flags && !print_cache__leave_blank(cache, fp))
		print_weight(sample, fp);
	fprintf(fp, " %" PRIu64 " %u %" PRIx64 " %s %" PRIx64, sample->period, sample->flags,
		sample->ip, name, sample->addr);
}

/* Print @sample three times with the cache and without. Returns how often it was found. */
static int print_thrice(struct texts *t, struct print_cache *cache, struct perf_sample sample,
			const char *name)
{
	int found = 0;

	for (sample.weight = 0; sample.weight < 3; sample.weight++) {
		const struct cached_line *line = print_cache__find(cache, &sample);
		FILE *draft = print_cache__draft(cache);

		if (draft) {
			print_sample(cache, &sample, name, draft);
			print_cache__keep(cache);
		}
		if (line)
			print_cache__fprintf(cache, line, &sample, t->got);
		else
			print_sample(cache, &sample, name, t->got);
		print_sample(/*cache=*/NULL, &sample, name, t->want);
		found += !!line;
	}
	return found;
}

static int test__cache(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct perf_sample unlike[] = {
		{ .ip = 1 }, { .ip = 2 }, { .ip = 1, .addr = 1 }, { .ip = 1, .period = 1 },
		{ .ip = 1, .pid = 1 }, { .ip = 1, .tid = 1 }, { .ip = 1, .cpu = 1 },
		{ .ip = 1, .flags = 1 }, { .ip = 1, .misc = 1 }, { .ip = 1, .cpumode = 1 },
		{ .ip = 1, .evsel = (void *)unlike },
	}, never[] = {
		{ .ip = 0 }, { .ip = 1, .machine_pid = 1 }, { .ip = 1, .callchain = (void *)never },
		{ .ip = 1, .branch_stack = (void *)never },
	};
	static char name[8192];
	struct print_cache *cache = print_cache__new(print_weight);
	int wrong = 0, result;
	struct texts t;

	TEST_ASSERT_VAL("memory", cache && texts__init(&t));
	for (size_t i = 0; i < ARRAY_SIZE(unlike); i++)
		wrong += !print_thrice(&t, cache, unlike[i], "old");
	names_epoch__note_record(PERF_RECORD_SWITCH);
	for (size_t i = 0; i < ARRAY_SIZE(unlike); i++)
		wrong += print_thrice(&t, cache, unlike[i], "old") != 3;
	for (size_t i = 0; i < ARRAY_SIZE(never); i++)
		wrong += print_thrice(&t, cache, never[i], "other");

	names_epoch__note_record(PERF_RECORD_MMAP2);
	wrong += print_thrice(&t, cache, unlike[0], "new") != 1;

	/* More than the cache holds, and then one that is too long for it. */
	memset(name, 'x', 3900);
	for (u64 ip = 100; ip < 4600; ip++)
		wrong += !print_thrice(&t, cache, (struct perf_sample){ .ip = ip }, name);
	wrong += print_thrice(&t, cache, unlike[0], "new") == 3;
	memset(name, 'x', sizeof(name) - 1);
	wrong += print_thrice(&t, cache, unlike[1], name);
	memset(name, 0, sizeof(name));

	print_cache__delete(cache);
	t.printed = ftell(t.got);
	result = texts__finish(&t);
	TEST_ASSERT_EQUAL("samples that were found or not, wrongly", wrong, 0);
	return result;
}

static struct test_case tests__print_field[] = {
	TEST_CASE("Numbers, strings and times", fields),
	TEST_CASE("Branch entries", branch_entries),
	TEST_CASE("Samples that repeat", cache),
	{ .name = NULL, }
};

struct test_suite suite__print_field = {
	.desc = "CoreSight script formatting",
	.test_cases = tests__print_field,
};
