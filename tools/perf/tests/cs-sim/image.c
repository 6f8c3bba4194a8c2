// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include "a64.h"
#include "image.h"

static const void *at(const struct image *image, u64 offset, u64 size)
{
	if (offset > image->file.nr || size > image->file.nr - offset)
		die("%s is cut short", image->map.name);
	return image->file.at + offset;
}

static const Elf64_Ehdr *header(const struct image *image)
{
	return at(image, 0, sizeof(Elf64_Ehdr));
}

static const Elf64_Shdr *section(const struct image *image, int i)
{
	return at(image, header(image)->e_shoff + i * sizeof(Elf64_Shdr), sizeof(Elf64_Shdr));
}

static const Elf64_Phdr *find_segment(const struct image *image, u32 type, u32 flags)
{
	int nr = header(image)->e_phnum;
	const Elf64_Phdr *p = at(image, header(image)->e_phoff, nr * sizeof(*p));

	for (int i = 0; i < nr; i++) {
		if (p[i].p_type == type && (p[i].p_flags & flags) == flags)
			return &p[i];
	}
	return NULL;
}

static void read_build_id(struct image *image, const Elf64_Shdr *notes)
{
	const Elf64_Nhdr *note = at(image, notes->sh_offset, sizeof(*note));
	u32 size = MIN(note->n_descsz, BUILD_ID_SIZE);

	if (note->n_type != NT_GNU_BUILD_ID || note->n_namesz != sizeof("GNU"))
		return;
	image->map.build_id_size = size;
	memcpy(image->map.build_id,
	       at(image, notes->sh_offset + sizeof(*note) + sizeof("GNU"), size), size);
}

struct image image__read(const char *root, const char *name)
{
	struct image image = { .file = read_file(join(root, name)) };
	struct mapping *map = &image.map;
	const Elf64_Phdr *code;

	snprintf(map->name, sizeof(map->name), "%s", name);
	if (memcmp(header(&image), ELFMAG, SELFMAG) || header(&image)->e_machine != EM_AARCH64)
		die("%s is not an arm64 ELF file", name);

	code = find_segment(&image, PT_LOAD, PF_X);
	if (code) {
		u64 lead = code->p_vaddr % PAGE_BYTES;

		map->start = code->p_vaddr - lead;
		map->offset = code->p_offset - lead;
		map->size = roundup(code->p_filesz + lead, PAGE_BYTES);
	}
	for (int i = 0; i < header(&image)->e_shnum; i++) {
		const Elf64_Shdr *s = section(&image, i);

		if (s->sh_type == SHT_NOTE)
			read_build_id(&image, s);
		/* A kernel module has no segments. */
		if (!map->size && (s->sh_flags & SHF_EXECINSTR)) {
			map->offset = s->sh_offset;
			map->size = s->sh_size;
		}
	}
	if (!map->size)
		die("%s holds no code", name);
	return image;
}

u64 image__code_start(const struct image *image)
{
	return find_segment(image, PT_LOAD, PF_X)->p_vaddr;
}

u64 image__entry(const struct image *image)
{
	return header(image)->e_entry;
}

const char *image__interpreter(const struct image *image)
{
	const Elf64_Phdr *p = find_segment(image, PT_INTERP, 0);

	return p ? at(image, p->p_offset, p->p_filesz) : NULL;
}

u64 image__symbol(const struct image *image, const char *name)
{
	for (int i = 0; i < header(image)->e_shnum; i++) {
		const Elf64_Shdr *s = section(image, i);
		const Elf64_Sym *sym;
		u64 names;

		if (s->sh_type != SHT_SYMTAB)
			continue;
		sym = at(image, s->sh_offset, s->sh_size);
		names = section(image, s->sh_link)->sh_offset;
		for (size_t j = 0; j < s->sh_size / sizeof(*sym); j++) {
			if (!strcmp(at(image, names + sym[j].st_name, 1), name))
				return sym[j].st_value;
		}
	}
	die("%s has no symbol %s", image->map.name, name);
}

const u32 *image__code(const struct image *image, u64 address, size_t *count)
{
	u64 into = address - image->map.start, offset = image->map.offset + into;

	if (into >= image->map.size || offset >= image->file.nr)
		return NULL;
	*count = MIN(image->map.size - into, image->file.nr - offset) / INSN_SIZE;
	return at(image, offset, 0);
}
