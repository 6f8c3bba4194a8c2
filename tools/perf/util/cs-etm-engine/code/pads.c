// SPDX-License-Identifier: GPL-2.0
/*
 * .eh_frame has an entry (FDE) for each function. That of a function with pads points into
 * .gcc_except_table, to a list of the ranges of its code and the pad of each. How the
 * pointers are encoded is in a common entry (CIE), to which the FDE points back.
 */
#include <linux/kernel.h>

#ifdef HAVE_LIBELF_SUPPORT
#include <gelf.h>
#endif

#include "util/cs-etm-engine/recording/threads.h"
#include "util/symbol.h"
#include "files.h"
#include "pads.h"

/* The DW_EH_PE_* encodings: a format in the low bits, and what it is relative to. */
#define PE_FORMAT	0x07
#define PE_SIGNED	0x08
#define PE_PCREL	0x10
#define PE_OMIT		0xff

enum { PE_POINTER, PE_LEB128, PE_DATA2, PE_DATA4, PE_DATA8 };

/* Bytes of the file, and the address that they were linked at. */
struct cursor {
	const u8 *at;
	u64 address, left;
	bool bad;		/* a read went beyond them, or made no sense */
};

struct function {
	u64 start, size, ranges;
};

struct table {
	DECLARE_ETM_ARRAY(code, struct cs_section);
	DECLARE_ETM_ARRAY(functions, struct function);	/* those with pads, in order */
	struct cursor frames, ranges;
	bool read;
};

static struct cursor take(struct cursor *cursor, u64 size)
{
	struct cursor part = *cursor;

	if (size > cursor->left) {
		*cursor = (struct cursor){ .bad = true };
		return *cursor;
	}
	if (size)
		cursor->at += size;
	cursor->address += size;
	cursor->left -= size;
	part.left = size;
	return part;
}

static struct cursor seek(struct cursor section, u64 address)
{
	take(&section, address - section.address);
	return section;
}

static u8 read_byte(struct cursor *cursor)
{
	struct cursor byte = take(cursor, 1);

	return byte.left ? *byte.at : 0;
}

static u64 read_value(struct cursor *cursor, u8 encoding)
{
	unsigned int format = encoding & PE_FORMAT, bits = 0;
	u64 value = 0, place = cursor->address;
	u8 byte;

	cursor->bad |= format > PE_DATA8;
	if (format == PE_LEB128) {
		do {
			byte = read_byte(cursor);
			value |= (u64)(byte & 0x7f) << bits;
			bits += 7;
		} while ((byte & 0x80) && bits < 64);
	} else {
		for (; bits < (format == PE_DATA2 ? 16 : format == PE_DATA4 ? 32 : 64); bits += 8)
			value |= (u64)read_byte(cursor) << bits;
	}

	if ((encoding & PE_SIGNED) && bits < 64 && value >> (bits - 1))
		value |= ~0ULL << bits;
	return value && (encoding & PE_PCREL) ? place + value : value;
}

static struct cursor read_entry(struct cursor *cursor)
{
	return take(cursor, read_value(cursor, PE_DATA4));
}

/* Find how the FDEs of @cie encode their two pointers. False if they point to no ranges. */
static bool read_cie(struct cursor cie, u8 *start, u8 *ranges)
{
	struct cursor letters;

	*start = PE_POINTER;
	*ranges = PE_OMIT;
	/* Its ID and version, and then a letter for each optional field. */
	take(&cie, 5);
	letters = cie;
	while (read_byte(&cie))
		;
	if (read_byte(&letters) != 'z')
		return false;

	/* Two alignments, the link register's number, and the size of those fields. */
	for (int i = 0; i < 4; i++)
		read_value(&cie, PE_LEB128);
	for (u8 letter; (letter = read_byte(&letters));) {
		if (letter == 'P')
			read_value(&cie, read_byte(&cie));
		else if (letter == 'L')
			*ranges = read_byte(&cie);
		else if (letter == 'R')
			*start = read_byte(&cie);
	}
	return !cie.bad && *ranges != PE_OMIT;
}

static int compare_functions(const void *a, const void *b)
{
	return etm_compare(((const struct function *)a)->start, ((const struct function *)b)->start);
}

static int list_functions(struct table *table)
{
	for (struct cursor frames = table->frames; frames.left;) {
		struct cursor fde = read_entry(&frames), cie;
		u64 place = fde.address, back = read_value(&fde, PE_DATA4);
		struct function function;
		u8 start, ranges;

		cie = seek(table->frames, place - back);
		if (!back || !read_cie(read_entry(&cie), &start, &ranges))
			continue;

		function.start = read_value(&fde, start);
		function.size = read_value(&fde, start & PE_FORMAT);
		read_value(&fde, PE_LEB128);
		function.ranges = read_value(&fde, ranges);
		if (!fde.bad && function.ranges && etm_array__add(&table->functions, function))
			return -ENOMEM;
	}
	etm_array__sort(&table->functions, compare_functions);
	return 0;
}

#ifdef HAVE_LIBELF_SUPPORT
static struct cursor find_section(const struct cs_file *file, Elf *elf, GElf_Ehdr *header,
				  const char *name)
{
	struct cursor all = { .at = file->bytes, .left = file->size }, part;
	GElf_Shdr section;

	if (!elf_section_by_name(elf, header, &section, name, NULL))
		return (struct cursor){};

	take(&all, section.sh_offset);
	part = take(&all, section.sh_size);
	part.address = section.sh_addr;
	return part;
}

static int find_sections(struct table *table, const struct cs_file *file)
{
	GElf_Ehdr header;
	GElf_Phdr segment;
	int err = 0;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_memory((char *)file->bytes, file->size);
	if (gelf_getehdr(elf, &header)) {
		table->frames = find_section(file, elf, &header, ".eh_frame");
		table->ranges = find_section(file, elf, &header, ".gcc_except_table");
	}
	for (int i = 0; !err && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) && segment.p_filesz)
			err = etm_array__add(&table->code, (struct cs_section){
				segment.p_vaddr, segment.p_vaddr + segment.p_filesz - 1,
				segment.p_offset });
	}
	elf_end(elf);
	return err;
}
#else
static int find_sections(struct table *table __maybe_unused,
			 const struct cs_file *file __maybe_unused)
{
	return 0;
}
#endif

/* The pad of the instruction that was linked at @address, or 0. */
static u64 find_pad(const struct table *table, u64 address)
{
	size_t nr = etm_bisect(i, 0, table->functions.nr, table->functions.at[i].start <= address);
	const struct function *function = nr ? &table->functions.at[nr - 1] : NULL;
	struct cursor list;
	u8 encoding;
	u64 base;

	if (!function || address - function->start >= function->size)
		return 0;

	/* What the pads are relative to, where the types are, and how the ranges are encoded. */
	list = seek(table->ranges, function->ranges);
	encoding = read_byte(&list);
	base = encoding == PE_OMIT ? function->start : read_value(&list, encoding);
	if (read_byte(&list) != PE_OMIT)
		read_value(&list, PE_LEB128);
	encoding = read_byte(&list);

	for (list = take(&list, read_value(&list, PE_LEB128)); list.left;) {
		u64 start = function->start + read_value(&list, encoding);
		u64 size = read_value(&list, encoding);
		u64 pad = read_value(&list, encoding);

		/* Which types it catches. */
		read_value(&list, PE_LEB128);
		if (address - start < size)
			return pad && !list.bad ? base + pad : 0;
	}
	return 0;
}

void cs_pads__init(struct cs_pads *pads)
{
	cs_hashmap__init(&pads->files);
}

void cs_pads__exit(struct cs_pads *pads)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(&pads->files, entry, bucket) {
		struct table *table = entry->pvalue;

		etm_array__free(&table->code);
		etm_array__free(&table->functions);
	}
	cs_hashmap__exit(&pads->files);
}

bool cs_pads__find(struct cs_pads *pads, const struct cs_file *file, u64 offset, s64 *distance)
{
	struct table *table = cs_hashmap__findnew(&pads->files, (long)file, sizeof(*table));

	if (!table || (!table->read && (find_sections(table, file) || list_functions(table)))) {
		pads->err = -ENOMEM;
		return false;
	}
	table->read = true;

	etm_array__for_each(&table->code, code) {
		u64 address = code->start + (offset - code->offset), pad;

		if (offset - code->offset > code->last - code->start)
			continue;
		pad = find_pad(table, address);
		*distance = pad - address;
		return pad;
	}
	return false;
}
