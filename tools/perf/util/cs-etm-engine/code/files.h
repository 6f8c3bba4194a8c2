/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file of traced code. It is used only if it may be the one that ran.
 *
 * Files are found and read here: perf's own reader opens whichever file gave it
 * symbols, checks nothing if none did, and loading them costs more than decoding.
 */
#ifndef __PERF_CS_FILES_H
#define __PERF_CS_FILES_H

#include <sys/stat.h>
#include <linux/list.h>

#include "util/build-id.h"
#include "util/etm-decoder/array.h"

enum cs_file_state {
	CS_FILE_MISSING,
	CS_FILE_FAILED,		/* it may be there, and @error says why it was not read */
	CS_FILE_OTHER_BUILD,
	CS_FILE_OTHER_ARCH,
	CS_FILE_REPLACED,	/* since the recording */
	CS_FILE_TOO_SHORT,
	CS_FILE_CONTRADICTED,
	CS_FILE_NO_LAYOUT,	/* it does not show where in the kernel its code was */
	CS_FILE_USABLE,
};

/* The code from @start to @last is at @offset in the file. */
struct cs_section {
	u64 start, last, offset;
};

/**
 * struct cs_file - see above.
 * @node: in the list of all files.
 * @state: whether it will do.
 * @error: an errno, for CS_FILE_FAILED.
 * @id: the build ID that it must have, if the recording has one.
 * @compression: of a module, as in struct kmod_path.
 * @stat: of the file that was opened.
 * @elf_machine: EM_NONE if it is a bare dump of code.
 * @unlinked: it is a module, and not relocated.
 * @sparse: words of zeros are not code, but memory that was empty when it was copied.
 * @bytes: the contents.
 * @size: how many there are.
 * @owner: how to free them.
 * @sections: where a kernel's file was in memory.
 * @sites: the offsets, in order, of instructions that may not be those that ran.
 * @sites_text: what to tell the user when the trace reaches one.
 * @warned: the user knows of its state.
 * @unproven: nothing but the trace can show that it is the code that ran. See trust.h.
 * @condemned: the trace shows that it is not.
 * @passes: how many chunks it fits...
 * @contradictions: ...and how many it does not.
 */
struct cs_file {
	struct list_head node;
	enum cs_file_state state;
	int error;
	struct build_id id;
	int compression;
	struct stat stat;
	u16 elf_machine;
	bool unlinked;
	bool sparse;
	u8 *bytes;
	u64 size;
	enum { CS_BYTES_BORROWED, CS_BYTES_ALLOCATED, CS_BYTES_MAPPED } owner;
	DECLARE_ETM_ARRAY(sections, struct cs_section);
	DECLARE_ETM_ARRAY(sites, u64);
	const char *sites_text;
	bool warned;
	bool unproven;
	bool condemned;
	size_t passes, contradictions;
};

/*
 * Each of these tries one place, unless the file is usable already. If it will not do,
 * the state is that of the first place that had anything.
 */
void cs_file__try(struct cs_file *file, const char *path);
void cs_file__try_symfs(struct cs_file *file, const char *path);
void cs_file__try_cache(struct cs_file *file, const char *basename);
/* Try this last, and not inside the mount namespace of a traced process. */
void cs_file__try_servers(struct cs_file *file);

/* Use bytes that outlive the file. */
void cs_file__borrow(struct cs_file *file, u8 *bytes, size_t size);

/* It was usable, and turns out not to be. */
void cs_file__reject(struct cs_file *file, enum cs_file_state state);

void cs_file__exit(struct cs_file *file);

/* Whether it will do for code in that execution state. */
enum cs_file_state cs_file__state(const struct cs_file *file, bool aarch64);

/* Returns how many bytes there were before the end or a site. */
size_t cs_file__read(const struct cs_file *file, u64 offset, void *buf, size_t size);

/* Call once @sites is filled. */
void cs_file__sort_sites(struct cs_file *file);

/* Say, once, that the file called @name is in @state, and what to do. */
void cs_file__warn(struct cs_file *file, const char *name, enum cs_file_state state,
		   const char *remedy);

#endif /* __PERF_CS_FILES_H */
