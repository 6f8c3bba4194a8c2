// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "util/cs-etm-engine/recording/recording.h"
#include "util/namespaces.h"
#include "util/symbol.h"
#include "files.h"

static const char *const faults[] = {
	[CS_FILE_MISSING]		= "is missing",
	[CS_FILE_OTHER_BUILD]	= "is another build than the one that was recorded (its build ID differs)",
	[CS_FILE_OTHER_ARCH]	= "is code for another architecture",
};

const char *cs_file_state__fault(enum cs_file_state state)
{
	return faults[state];
}

size_t cs_file__read(const struct cs_file *file, u64 offset, void *buf, size_t size)
{
	if (!file->bytes)
		return max_t(ssize_t, 0,
			     dso__data_read_offset(file->dso, file->machine, offset, buf, size));

	size = min_t(u64, size, file->size - offset);
	memcpy(buf, file->bytes + offset, size);
	return size;
}

/* The fields that are wanted lie alike in 32-bit and 64-bit files. */
static void read_elf_header(struct cs_file *file)
{
	Elf32_Ehdr header;
	bool big;

	file->elf_machine = EM_NONE;
	if (cs_file__read(file, 0, &header, sizeof(header)) == sizeof(header) &&
	    !memcmp(header.e_ident, ELFMAG, SELFMAG)) {
		big = header.e_ident[EI_DATA] == ELFDATA2MSB;
		file->elf_machine = big ? get_unaligned_be16(&header.e_machine) :
					  get_unaligned_le16(&header.e_machine);
		file->unlinked = get_unaligned_le16(&header.e_type) == ET_REL;
	}
	file->state = file->elf_machine == EM_NONE || file->elf_machine == EM_AARCH64 ||
		      file->elf_machine == EM_ARM ? CS_FILE_USABLE : CS_FILE_OTHER_ARCH;
}

static void try_path(struct cs_file *file, const char *path)
{
	struct build_id id = {};
	struct stat st;
	void *bytes;
	int fd;

	if (file->state == CS_FILE_USABLE || !path || stat(path, &st) || !S_ISREG(st.st_mode))
		return;

	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	bytes = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (bytes == MAP_FAILED)
		return;

	file->bytes = bytes;
	file->size = st.st_size;
	read_elf_header(file);
	if (file->state == CS_FILE_USABLE && dso__has_build_id(file->dso) &&
	    (filename__read_build_id(path, &id) <= 0 || !dso__build_id_equal(file->dso, &id)))
		file->state = CS_FILE_OTHER_BUILD;

	if (file->state != CS_FILE_USABLE)
		cs_file__close(file);
}

void cs_file__open_user(struct cs_file *file)
{
	struct dso *dso = file->dso;
	struct nscookie namespace;
	char path[PATH_MAX];

	if (!dso__read_binary_type_filename(dso, DSO_BINARY_TYPE__BUILD_ID_CACHE, "", path,
					    sizeof(path)))
		try_path(file, path);
	if (file->state == CS_FILE_USABLE ||
	    dso__read_binary_type_filename(dso, DSO_BINARY_TYPE__SYSTEM_PATH_DSO, "", path,
					   sizeof(path)))
		return;

	/* If the process is still running, its files may be in a container. */
	nsinfo__mountns_enter(dso__nsinfo(dso), &namespace);
	try_path(file, path);
	if (file->state == CS_FILE_MISSING && dso__nsinfo(dso)) {
		char *rooted = dso__filename_with_chroot(dso, path);

		try_path(file, rooted);
		free(rooted);
	}
	nsinfo__mountns_exit(&namespace);
}

void cs_file__open_kernel(struct cs_file *file)
{
	u8 byte;

	file->size = ~0ULL;
	if (cs_file__read(file, 0, &byte, sizeof(byte)))
		read_elf_header(file);
}

void cs_file__warn(struct cs_file *file, const char *name, enum cs_file_state state,
		   const char *remedy)
{
	char plain[PATH_MAX];
	size_t i;

	if (file->warned)
		return;
	file->warned = true;

	/* The name is from the recording, and must not drive the terminal. */
	for (i = 0; name[i] && i < sizeof(plain) - 1; i++)
		plain[i] = iscntrl(name[i]) ? '?' : name[i];
	plain[i] = '\0';
	pr_warning(CS_PREFIX "%s %s. Branches in it are left out.\n%s", plain, cs_file_state__fault(state),
		   remedy);
}

enum cs_file_state cs_file__state(const struct cs_file *file, bool aarch64)
{
	if (file->state == CS_FILE_USABLE && file->elf_machine == (aarch64 ? EM_ARM : EM_AARCH64))
		return CS_FILE_OTHER_ARCH;
	return file->state;
}

void cs_file__close(struct cs_file *file)
{
	if (file->bytes)
		munmap(file->bytes, file->size);
	file->bytes = NULL;
}
