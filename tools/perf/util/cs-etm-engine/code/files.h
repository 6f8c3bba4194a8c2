/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file of traced code. It is used only if it is the one that ran.
 *
 * User files are found and mapped here: perf's own reader opens whichever file gave
 * it symbols, checks nothing if none did, and loading them costs more than decoding.
 * The kernel's are read through it, as only it knows their layout.
 */
#ifndef __PERF_CS_FILES_H
#define __PERF_CS_FILES_H

#include <stddef.h>
#include <linux/types.h>

struct dso;
struct machine;

enum cs_file_state {
	CS_FILE_MISSING,
	CS_FILE_OTHER_BUILD,
	CS_FILE_OTHER_ARCH,
	CS_FILE_USABLE,
};

/* The caller sets the first two fields, which it owns, and zeroes the rest. */
struct cs_file {
	struct dso *dso;
	struct machine *machine;
	enum cs_file_state state;
	bool warned;
	u16 elf_machine;	/* EM_NONE if it is a bare dump of code */
	bool unlinked;		/* it is a module, and not relocated */
	u8 *bytes;
	u64 size;
};

void cs_file__open_user(struct cs_file *file);
void cs_file__open_kernel(struct cs_file *file);
void cs_file__close(struct cs_file *file);

/* Whether it will do for code in that execution state. */
enum cs_file_state cs_file__state(const struct cs_file *file, bool aarch64);

/* Returns how many bytes there were. */
size_t cs_file__read(const struct cs_file *file, u64 offset, void *buf, size_t size);

/* What is wrong, to follow a name: "is missing". */
const char *cs_file_state__fault(enum cs_file_state state);

/* Say, once, that the file called @name is in @state, and what to do. */
void cs_file__warn(struct cs_file *file, const char *name, enum cs_file_state state,
		   const char *remedy);

#endif /* __PERF_CS_FILES_H */
