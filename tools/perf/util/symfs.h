/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SYMFS_H
#define __PERF_SYMFS_H

#include <linux/string.h>

#include "dso.h"
#include "symbol.h"

/* Writes the path at which this system has the file that @dso is named after. */
static inline void dso__symfs_path(const struct dso *dso, char *bf, size_t size)
{
	enum dso_binary_type type = dso__binary_type(dso);
	const char *name = dso__long_name(dso);
	/* A kernel image is named as it was found here, and all else as it was recorded. */
	bool is_local = type == DSO_BINARY_TYPE__VMLINUX || type == DSO_BINARY_TYPE__KCORE ||
			type == DSO_BINARY_TYPE__GUEST_VMLINUX ||
			type == DSO_BINARY_TYPE__GUEST_KCORE;

	if (is_local && name[0] == '/')
		strlcpy(bf, name, size);
	else
		__symbol__join_symfs(bf, size, name);
}

#endif /* __PERF_SYMFS_H */
