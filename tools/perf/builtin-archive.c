// SPDX-License-Identifier: GPL-2.0
/*
 * perf archive is a script. This runs a copy of it that is inside perf, since
 * perf is often taken to the traced system alone, or run where it was built.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "builtin.h"
#include "util/debug.h"
#include "util/util.h"

static const char script[] = {
#include "perf-archive.inc"
	0
};

int cmd_archive(int argc, const char **argv)
{
	static const char * const bash[] = { "bash", "-c", script };
	const char **args = calloc(ARRAY_SIZE(bash) + argc + 1, sizeof(*args));
	char self[PATH_MAX];

	if (!args)
		return -ENOMEM;

	memcpy(args, bash, sizeof(bash));
	memcpy(args + ARRAY_SIZE(bash), argv, argc * sizeof(*args));

	/* The perf in PATH, if there is one, may not be able to read the recording. */
	setenv("PERF_SELF", perf_exe(self, sizeof(self)), /*overwrite=*/0);

	execvp(args[0], (char **)args);
	pr_err("perf archive needs bash: %m\n");
	free(args);
	return -1;
}
