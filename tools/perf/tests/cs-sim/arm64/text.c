// SPDX-License-Identifier: GPL-2.0
/*
 * A workload that spends its time all over the C library, as real programs do:
 * it formats, parses, matches, allocates and sorts.
 */
#include <fnmatch.h>
#include <regex.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPAQUE		__attribute__((__noipa__))
#define NR_LINES	24

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(char * const *)a, *(char * const *)b);
}

static int compare_words(const void *a, const void *b)
{
	return strcasecmp(a, b);
}

static OPAQUE char *make_line(void)
{
	static const char * const words[] = { "branch", "trace", "sample", "sink", "atom" };
	char line[80];

	snprintf(line, sizeof(line), "%s-%ld %#lx %.3f %s", words[random() % 5], random() % 1000,
		 random(), random() / 1e6, words[random() % 5]);
	return strdup(line);
}

static OPAQUE double digest_line(char *line, const regex_t *pattern, void **words)
{
	double sum = !regexec(pattern, line, 0, NULL, 0) + !fnmatch("s*[0-4] *a*", line, 0);
	char *word;

	while ((word = strsep(&line, " -"))) {
		sum += strtod(word, NULL);
		tsearch(word, words, compare_words);
	}
	return sum;
}

static void keep_word(void *word)
{
}

int main(int argc, char **argv)
{
	int rounds = argc > 1 ? atoi(argv[1]) : 6;
	regex_t pattern;
	double sum = 0;

	regcomp(&pattern, "^(trace|sink)-[0-9]+ 0x[0-9a-f]*7", REG_EXTENDED | REG_NOSUB);
	while (rounds--) {
		char *lines[NR_LINES];
		void *words = NULL;

		for (int i = 0; i < NR_LINES; i++)
			lines[i] = make_line();
		qsort(lines, NR_LINES, sizeof(*lines), compare_lines);
		for (int i = 0; i < NR_LINES; i++)
			sum += digest_line(lines[i], &pattern, &words);
		tdestroy(words, keep_word);
		for (int i = 0; i < NR_LINES; i++)
			free(lines[i]);
	}
	return sum <= 0;
}
