// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "util/cs-etm-engine/reason.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/input/binary-cache.h"
#include "util/input/fetch.h"
#include "util/input/same-build.h"
#include "util/symbol.h"
#include "files.h"

/* A process may have only some 65,000 mappings, and a JIT makes a file of each function. */
#define MIN_MAPPED_SIZE	SZ_64K

static const char *const faults[] = {
	[CS_FILE_MISSING]	= "is missing",
	[CS_FILE_FAILED]	= "cannot be read: ",
	[CS_FILE_OTHER_BUILD]	= "is another build than the one that was recorded (its build ID differs)",
	[CS_FILE_OTHER_ARCH]	= "is code for another architecture",
	[CS_FILE_REPLACED]	= "has no build ID, and was written or replaced after it ran",
	[CS_FILE_TOO_SHORT]	= "is shorter than the file that ran",
	[CS_FILE_CONTRADICTED]	= "is not the code that ran: the trace keeps contradicting it",
	[CS_FILE_NO_LAYOUT]	= "does not show which of its code was at that address",
};

size_t cs_file__read(const struct cs_file *file, u64 offset, void *buf, size_t size)
{
	const u64 *sites = file->sites.at;
	size_t site = etm_bisect(i, 0, file->sites.nr, sites[i] + A64_INSN_SIZE <= offset);
	u64 end = site < file->sites.nr ? min(sites[site], file->size) : file->size;

	if (offset >= end)
		return 0;

	size = min_t(u64, size, (end - offset));
	for (size_t at = 0; file->sparse && at + A64_INSN_SIZE <= size; at += A64_INSN_SIZE) {
		if (!get_unaligned_le32(file->bytes + offset + at))
			size = at;
	}
	memcpy(buf, file->bytes + offset, size);
	return size;
}

static int compare_sites(const void *a, const void *b)
{
	return etm_compare(*(const u64 *)a, *(const u64 *)b);
}

void cs_file__sort_sites(struct cs_file *file)
{
	etm_array__sort(&file->sites, compare_sites);
}

/* The fields that are wanted lie alike in 32-bit and 64-bit files. */
static void read_elf_header(struct cs_file *file)
{
	Elf32_Ehdr header;

	file->elf_machine = EM_NONE;
	if (cs_file__read(file, 0, &header, sizeof(header)) == sizeof(header) &&
	    !memcmp(header.e_ident, ELFMAG, SELFMAG)) {
		file->elf_machine = header.e_ident[EI_DATA] == ELFDATA2MSB ?
				    get_unaligned_be16(&header.e_machine) :
				    get_unaligned_le16(&header.e_machine);
		file->unlinked = get_unaligned_le16(&header.e_type) == ET_REL;
	}
}

static void drop_bytes(struct cs_file *file)
{
	if (file->owner == CS_BYTES_MAPPED)
		munmap(file->bytes, file->size);
	else if (file->owner == CS_BYTES_ALLOCATED)
		free(file->bytes);
	file->owner = CS_BYTES_BORROWED;
	file->bytes = NULL;
	file->size = 0;
}

static int load(struct cs_file *file, const char *path)
{
	void *bytes;
	size_t size;
	int fd, err = 0;

	if (stat(path, &file->stat))
		return -errno;
	size = file->stat.st_size;
	if (!S_ISREG(file->stat.st_mode) || !size)
		return -ENOENT;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;

	errno = EIO;
	if (size < MIN_MAPPED_SIZE) {
		bytes = malloc(size);
		if (!bytes || readn(fd, bytes, size) != (ssize_t)size) {
			err = errno;
			free(bytes);
		}
	} else {
		bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
		err = bytes == MAP_FAILED ? errno : 0;
	}
	close(fd);
	if (!err) {
		file->bytes = bytes;
		file->size = size;
		file->owner = size < MIN_MAPPED_SIZE ? CS_BYTES_ALLOCATED : CS_BYTES_MAPPED;
	}
	return -err;
}

static bool is_shortage(int err)
{
	return err == ENOMEM || err == EMFILE || err == ENFILE;
}

static enum cs_file_state open_plain(struct cs_file *file, const char *path, int *err)
{
	struct build_id id = {};

	*err = -load(file, path);
	if (*err)
		return *err == ENOENT || *err == ENOTDIR || *err == ENAMETOOLONG ?
		       CS_FILE_MISSING : CS_FILE_FAILED;

	read_elf_header(file);
	if (!build_id__is_defined(&file->id))
		return CS_FILE_USABLE;

	errno = 0;
	if (filename__read_build_id(path, &id) <= 0) {
		*err = errno;
		return is_shortage(*err) ? CS_FILE_FAILED : CS_FILE_OTHER_BUILD;
	}
	return build_id__matches(&file->id, &id) ? CS_FILE_USABLE : CS_FILE_OTHER_BUILD;
}

void cs_file__try(struct cs_file *file, const char *path)
{
	char plain[KMOD_DECOMP_LEN] = "";
	enum cs_file_state state;
	int err = 0;

	if (file->state == CS_FILE_USABLE || !path)
		return;

	if (file->compression && is_regular_file(path)) {
		int fd = filename__decompress(path, plain, sizeof(plain), file->compression, &err);

		if (fd >= 0)
			close(fd);
	}
	state = err > 0 ? CS_FILE_FAILED : open_plain(file, plain[0] ? plain : path, &err);
	if (plain[0])
		unlink(plain);

	if (state != CS_FILE_USABLE)
		drop_bytes(file);
	if (state == CS_FILE_USABLE || file->state == CS_FILE_MISSING) {
		file->state = state;
		file->error = err;
	}
}

void cs_file__try_symfs(struct cs_file *file, const char *path)
{
	char joined[PATH_MAX];

	symbol__join_symfs(joined, path);
	cs_file__try(file, joined);
}

void cs_file__try_cache(struct cs_file *file, const char *basename)
{
	char id[SBUILD_ID_SIZE], link[PATH_MAX], path[PATH_MAX], *listed;

	if (!build_id__is_defined(&file->id))
		return;

	listed = binary_cache__find(&file->id);
	if (listed)
		cs_file__try(file, listed);
	free(listed);

	build_id__snprintf(&file->id, id, sizeof(id));
	if (!build_id_cache__linkname(id, link, sizeof(link)))
		return;

	/* In an old cache, the link is to the file itself. */
	scnprintf(path, sizeof(path), "%s/%s", link, basename);
	cs_file__try(file, is_regular_file(link) ? link : path);
}

void cs_file__try_servers(struct cs_file *file)
{
	if (file->state != CS_FILE_USABLE)
		cs_file__try(file, fetch__binary(&file->id));
}

void cs_file__borrow(struct cs_file *file, u8 *bytes, size_t size)
{
	file->bytes = bytes;
	file->size = size;
	file->state = CS_FILE_USABLE;
	read_elf_header(file);
}

void cs_file__reject(struct cs_file *file, enum cs_file_state state)
{
	cs_file__exit(file);
	file->state = state;
}

void cs_file__exit(struct cs_file *file)
{
	drop_bytes(file);
	etm_array__free(&file->sections);
	etm_array__free(&file->sites);
}

enum cs_file_state cs_file__state(const struct cs_file *file, bool aarch64)
{
	if (file->state == CS_FILE_USABLE && file->elf_machine != EM_NONE &&
	    file->elf_machine != (aarch64 ? EM_AARCH64 : EM_ARM))
		return CS_FILE_OTHER_ARCH;
	return file->state;
}

static const char *failure_remedy(int err, const char *otherwise)
{
	switch (err) {
	case EACCES:
	case EPERM:
		return "  Run perf as a user who may read it, or name a copy with --symfs.\n";
	case EMFILE:
	case ENFILE:
		return "  Allow more open files, with 'ulimit -n'.\n";
	case ENOMEM:
		return "  Allow more memory, with 'ulimit -v', or free some.\n";
	default:
		return otherwise;
	}
}

void cs_file__warn(struct cs_file *file, const char *name, enum cs_file_state state,
		   const char *remedy)
{
	char plain[PATH_MAX], buf[STRERR_BUFSIZE];
	bool failed = state == CS_FILE_FAILED;

	if (file->warned)
		return;
	file->warned = true;

	cs_printable(plain, sizeof(plain), name);
	pr_warning(CS_PREFIX "%s %s%s. Branches in it are left out.\n%s", plain, faults[state],
		   failed ? str_error_r(file->error, buf, sizeof(buf)) : "",
		   failed ? failure_remedy(file->error, remedy) : remedy);
}
