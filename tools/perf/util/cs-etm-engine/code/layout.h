/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the code of a kernel's file was in memory, and which of its instructions
 * the kernel may have patched.
 *
 * Each function fills in the sections and sites of a usable file. It returns 0,
 * -ENOMEM, or -EINVAL if the file does not say.
 */
#ifndef __PERF_CS_LAYOUT_H
#define __PERF_CS_LAYOUT_H

#include "files.h"

#ifdef HAVE_LIBELF_SUPPORT

/* A copy of /proc/kcore. It has no sites. */
int cs_layout__kcore(struct cs_file *file);

/* The kernel was moved to put @symbol at @address. If @symbol is empty, it was not moved. */
int cs_layout__vmlinux(struct cs_file *file, const char *symbol, u64 address);

/* The module was loaded at @address. Sections whose place is in doubt are left out. */
int cs_layout__module(struct cs_file *file, u64 address);

#else

static inline int cs_layout__kcore(struct cs_file *file __maybe_unused)
{
	return -EINVAL;
}

static inline int cs_layout__vmlinux(struct cs_file *file __maybe_unused,
				     const char *symbol __maybe_unused, u64 address __maybe_unused)
{
	return -EINVAL;
}

static inline int cs_layout__module(struct cs_file *file __maybe_unused, u64 address __maybe_unused)
{
	return -EINVAL;
}

#endif

#endif /* __PERF_CS_LAYOUT_H */
