// SPDX-License-Identifier: GPL-2.0
#include "fetch.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <elfutils/debuginfod.h>
#include <linux/list.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/debug.h"
#include "util/dso.h"
#include "util/namespaces.h"
#include "util/path.h"
#include "util/symbol.h"
#include "same-build.h"

struct request {
	struct list_head node;
	struct build_id id;
	char *path;		/* NULL if it failed */
};

static LIST_HEAD(requests);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

bool fetch__enabled(void)
{
	const char *urls = getenv(DEBUGINFOD_URLS_ENV_VAR);

	return urls && *skip_spaces(urls);
}

static bool has_id(const char *path, const struct build_id *id)
{
	struct build_id found = {};

	return filename__read_build_id(path, &found) > 0 && build_id__matches(id, &found);
}

static char *download(const struct build_id *id)
{
	debuginfod_client *client = debuginfod_begin();
	char digits[SBUILD_ID_SIZE], buf[STRERR_BUFSIZE], *path = NULL;
	int fd = -ENOMEM;

	build_id__snprintf(id, digits, sizeof(digits));
	pr_debug("Asking debuginfod for build ID %s\n", digits);
	if (client) {
		fd = debuginfod_find_executable(client, id->data, id->size, &path);
		debuginfod_end(client);
	}
	if (fd < 0) {
		if (fd != -ENOENT)
			pr_warning_once("Cannot fetch from the servers in DEBUGINFOD_URLS: %s\n",
					str_error_r(-fd, buf, sizeof(buf)));
		return NULL;
	}

	close(fd);
	if (!has_id(path, id)) {
		pr_warning("debuginfod gave a file that does not have build ID %s. It is not used.\n",
			   digits);
		/* The client would give it again, even once the server is mended. */
		unlink(path);
		zfree(&path);
	}
	return path;
}

static const char *look_up(const struct build_id *id, bool may_download)
{
	struct request *request;
	const char *path = NULL;

	if (!build_id__is_defined(id) || !fetch__enabled())
		return NULL;

	pthread_mutex_lock(&lock);
	list_for_each_entry(request, &requests, node) {
		if (build_id__matches(&request->id, id)) {
			path = request->path;
			goto out;
		}
	}
	request = may_download ? malloc(sizeof(*request)) : NULL;
	if (request) {
		request->id = *id;
		request->path = download(id);
		list_add(&request->node, &requests);
		path = request->path;
	}
out:
	pthread_mutex_unlock(&lock);
	return path;
}

const char *fetch__binary(const struct build_id *id)
{
	return look_up(id, /*may_download=*/true);
}

const char *fetch__find(const struct build_id *id)
{
	return look_up(id, /*may_download=*/false);
}

void fetch__if_missing(struct dso *dso)
{
	struct nscookie namespace;
	char path[PATH_MAX];
	bool found;

	if (!fetch__enabled() || !dso__has_build_id(dso) || dso__long_name(dso)[0] != '/')
		return;
	if (dso__build_id_filename(dso, path, sizeof(path), /*is_debug=*/false) &&
	    is_regular_file(path))
		return;

	symbol__join_symfs(path, dso__long_name(dso));
	nsinfo__mountns_enter(dso__nsinfo(dso), &namespace);
	found = has_id(path, dso__bid(dso));
	nsinfo__mountns_exit(&namespace);
	if (!found)
		fetch__binary(dso__bid(dso));
}
