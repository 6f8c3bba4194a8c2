// SPDX-License-Identifier: GPL-2.0
#include "binary-cache.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>

#include "util/build-id.h"
#include "util/path.h"
#include "util/symbol_conf.h"

/* simpleperf pads every build ID to this size with zeros. */
#define PADDED_SIZE	20

static char *list;

static void read_list(void)
{
	char path[PATH_MAX];
	size_t size;

	path__join(path, sizeof(path), symbol_conf.symfs, "build_id_list");
	if (is_regular_file(path) && filename__read_str(path, &list, &size))
		list = NULL;
}

char *binary_cache__find(const struct build_id *id)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct build_id padded = { .size = PADDED_SIZE };
	char digits[SBUILD_ID_SIZE], key[SBUILD_ID_SIZE + 3], *path;
	const char *name;

	if (!symbol_conf.symfs[0])
		return NULL;

	pthread_once(&once, read_list);
	memcpy(padded.data, id->data, min_t(size_t, id->size, PADDED_SIZE));
	build_id__snprintf(&padded, digits, sizeof(digits));
	scnprintf(key, sizeof(key), "0x%s=", digits);
	name = list ? strstr(list, key) : NULL;
	if (!name)
		return NULL;

	name += strlen(key);
	if (asprintf(&path, "%s/%.*s", symbol_conf.symfs, (int)strcspn(name, "\r\n"), name) < 0)
		return NULL;
	if (is_regular_file(path))
		return path;

	free(path);
	return NULL;
}
