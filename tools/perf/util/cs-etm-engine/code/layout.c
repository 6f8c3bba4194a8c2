// SPDX-License-Identifier: GPL-2.0
/*
 * An arm64 kernel changes its own flow of control at three kinds of site, each listed
 * in a table: alternatives at boot, and static keys and ftrace at any time. Its other
 * patches need no care. Run-time constants and shadow call stacks replace instructions
 * that do not branch with others that do not, and a static call changes only data. A
 * kprobe is an exception, which the trace shows.
 */
#include <gelf.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "util/etm-decoder/a64.h"
#include "layout.h"

#define A64_NOP			0xd503201f

/* struct alt_instr and struct jump_entry each start with a 32-bit offset to their site. */
#define ALTERNATIVE_SIZE	12
#define ALTERNATIVE_LENGTH	10	/* the offset of orig_len */
#define JUMP_ENTRY_SIZE		16

/* Two NOPs before a function, its BTI, and the two NOPs that become a call. */
#define FTRACE_MAX_INSNS	5

enum table { ALTERNATIVES, JUMPS, FTRACE, NR_TABLES };

static const struct {
	const char *start, *stop;	/* in vmlinux */
	const char *sections[2];	/* in a module */
	size_t entry_size;
} tables[NR_TABLES] = {
	[ALTERNATIVES] = { "__alt_instructions", "__alt_instructions_end",
			   { ".altinstructions" }, ALTERNATIVE_SIZE },
	[JUMPS] = { "__start___jump_table", "__stop___jump_table",
		    { "__jump_table" }, JUMP_ENTRY_SIZE },
	[FTRACE] = { "__start_mcount_loc", "__stop_mcount_loc",
		     { "__patchable_function_entries", "__mcount_loc" }, sizeof(u64) },
};

struct section {
	Elf_Scn *scn;
	GElf_Shdr header;
	const char *name;
};

struct reader {
	struct cs_file *file;
	Elf *elf;
	DECLARE_ETM_ARRAY(sections, struct section);	/* by their number */
	const struct section *symtab;
	Elf_Data *symbols;
	int err;
};

static void open_elf(struct reader *reader, struct cs_file *file)
{
	size_t nr = 0, names = 0;

	elf_version(EV_CURRENT);
	*reader = (struct reader){ .file = file, .elf = elf_memory((char *)file->bytes, file->size) };
	if (!reader->elf || elf_getshdrnum(reader->elf, &nr) ||
	    (nr && elf_getshdrstrndx(reader->elf, &names)))
		reader->err = -EINVAL;

	for (size_t i = 0; !reader->err && i < nr; i++) {
		struct section section = { .scn = elf_getscn(reader->elf, i) };

		gelf_getshdr(section.scn, &section.header);
		section.name = elf_strptr(reader->elf, names, section.header.sh_name) ?: "";
		reader->err = etm_array__add(&reader->sections, section);
	}
	etm_array__for_each(&reader->sections, section) {
		if (section->header.sh_type == SHT_SYMTAB) {
			reader->symtab = section;
			reader->symbols = elf_getdata(section->scn, NULL);
		}
	}
}

static int close_elf(struct reader *reader)
{
	cs_file__sort_sites(reader->file);
	etm_array__free(&reader->sections);
	elf_end(reader->elf);
	return reader->err ?: reader->file->sections.nr ? 0 : -EINVAL;
}

static bool in_file(const struct cs_file *file, u64 offset, u64 size)
{
	return offset <= file->size && size <= file->size - offset;
}

static void add_section(struct reader *reader, u64 start, u64 size, u64 offset)
{
	if (size && start + size > start && in_file(reader->file, offset, size) &&
	    etm_array__add(&reader->file->sections,
			   (struct cs_section){ start, start + size - 1, offset }))
		reader->err = -ENOMEM;
}

static void add_site(struct reader *reader, u64 offset)
{
	if (etm_array__add(&reader->file->sites, offset))
		reader->err = -ENOMEM;
}

/* @entry of @table is about the code at @offset in the file. */
static void add_sites(struct reader *reader, enum table table, const u8 *entry, u64 offset)
{
	const struct cs_file *file = reader->file;
	u64 size = table == ALTERNATIVES ? entry[ALTERNATIVE_LENGTH] :
		   table == FTRACE ? FTRACE_MAX_INSNS * A64_INSN_SIZE : A64_INSN_SIZE;

	for (u64 at = 0; at < size && in_file(file, offset + at, A64_INSN_SIZE);
	     at += A64_INSN_SIZE) {
		if (table != FTRACE || !at ||
		    get_unaligned_le32(file->bytes + offset + at) == A64_NOP)
			add_site(reader, offset + at);
	}
}

int cs_layout__kcore(struct cs_file *file)
{
	struct reader reader;
	GElf_Phdr segment;

	open_elf(&reader, file);
	for (int i = 0; !reader.err && gelf_getphdr(reader.elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			add_section(&reader, segment.p_vaddr, segment.p_filesz, segment.p_offset);
	}
	return close_elf(&reader);
}

static bool is_text(const struct section *section)
{
	return (section->header.sh_flags & SHF_ALLOC) && (section->header.sh_flags & SHF_EXECINSTR);
}

/* Where in vmlinux the @size bytes are that were linked at @address; or 0. */
static u64 linked_offset(const struct reader *reader, u64 address, u64 size)
{
	etm_array__for_each(&reader->sections, section) {
		const GElf_Shdr *header = &section->header;
		u64 skip = address - header->sh_addr;

		if (header->sh_type == SHT_PROGBITS && (header->sh_flags & SHF_ALLOC) &&
		    skip < header->sh_size && size <= header->sh_size - skip &&
		    in_file(reader->file, header->sh_offset, header->sh_size))
			return header->sh_offset + skip;
	}
	return 0;
}

static void add_linked_sites(struct reader *reader, enum table table, const u8 *entry, u64 address)
{
	u64 offset = linked_offset(reader, address, A64_INSN_SIZE);

	if (offset)
		add_sites(reader, table, entry, offset);
}

/* A kernel that can be moved may have zeros in ftrace's table, and the addresses in .rela.dyn. */
static void add_relocated_ftrace_sites(struct reader *reader, u64 start, u64 stop)
{
	etm_array__for_each(&reader->sections, section) {
		Elf_Data *data = section->header.sh_type == SHT_RELA &&
				 (section->header.sh_flags & SHF_ALLOC) ?
				 elf_getdata(section->scn, NULL) : NULL;
		GElf_Rela rela;

		for (int i = 0; data && gelf_getrela(data, i, &rela); i++) {
			if (rela.r_offset >= start && rela.r_offset < stop)
				add_linked_sites(reader, FTRACE, NULL, rela.r_addend);
		}
	}
}

static void read_linked_table(struct reader *reader, enum table table, u64 start, u64 stop)
{
	u64 offset = linked_offset(reader, start, stop - start), step = tables[table].entry_size;

	if (start == stop)
		return;
	if (!offset || (stop - start) % step) {
		reader->err = reader->err ?: -EINVAL;
		return;
	}

	for (u64 at = 0; at < stop - start; at += step) {
		const u8 *entry = reader->file->bytes + offset + at;

		add_linked_sites(reader, table, entry,
				 table == FTRACE ? get_unaligned_le64(entry) :
						   start + at + (s32)get_unaligned_le32(entry));
	}
	if (table == FTRACE)
		add_relocated_ftrace_sites(reader, start, stop);
}

int cs_layout__vmlinux(struct cs_file *file, const char *symbol, u64 address)
{
	u64 starts[NR_TABLES] = {}, stops[NR_TABLES] = {}, shift = 0;
	bool placed = !*symbol;
	struct reader reader;
	GElf_Sym sym;

	open_elf(&reader, file);
	for (int i = 0; reader.symbols && gelf_getsym(reader.symbols, i, &sym); i++) {
		const char *name = elf_strptr(reader.elf, reader.symtab->header.sh_link,
					      sym.st_name) ?: "";

		if (*symbol && !strcmp(name, symbol)) {
			shift = address - sym.st_value;
			placed = true;
		}
		/* ftrace patches its own trampoline too, which is in no table. */
		if (!strcmp(name, "ftrace_call") || !strcmp(name, "ftrace_graph_call"))
			add_linked_sites(&reader, JUMPS, NULL, sym.st_value);
		for (int table = 0; name[0] == '_' && table < NR_TABLES; table++) {
			if (!strcmp(name, tables[table].start))
				starts[table] = sym.st_value;
			if (!strcmp(name, tables[table].stop))
				stops[table] = sym.st_value;
		}
	}
	if (!reader.symbols || !placed)
		reader.err = reader.err ?: -EINVAL;

	for (int table = 0; table < NR_TABLES; table++)
		read_linked_table(&reader, table, starts[table], stops[table]);

	/* Code for booting has been freed, and that in .rodata.text runs at other addresses. */
	etm_array__for_each(&reader.sections, section) {
		if (is_text(section) && section->header.sh_type == SHT_PROGBITS &&
		    !strstarts(section->name, ".init") && !strstarts(section->name, ".exit"))
			add_section(&reader, section->header.sh_addr + shift,
				    section->header.sh_size, section->header.sh_offset);
	}
	return close_elf(&reader);
}

/*
 * As layout_sections() in kernel/module/main.c. The loader chooses the size of the
 * PLTs, and .exit.text stays only if modules can be unloaded, so the place of
 * whatever follows those is not known.
 */
static void place_module(struct reader *reader, u64 address)
{
	etm_array__for_each(&reader->sections, section) {
		const GElf_Shdr *header = &section->header;

		if (!is_text(section) || strstarts(section->name, ".init"))
			continue;
		if (header->sh_type != SHT_PROGBITS || !strcmp(section->name, ".plt") ||
		    !strcmp(section->name, ".text.ftrace_trampoline"))
			break;

		address = round_up(address, header->sh_addralign ?: 1);
		add_section(reader, address, header->sh_size, header->sh_offset);
		address += header->sh_size;
		if (strstarts(section->name, ".exit"))
			break;
	}
}

/* Against erratum 843419, the loader may turn an ADRP at the end of a page into a branch. */
static void add_veneer_site(struct reader *reader, const struct section *text, const GElf_Rela *rela)
{
	u64 type = GELF_R_TYPE(rela->r_info);

	if (type != R_AARCH64_ADR_PREL_PG_HI21 && type != R_AARCH64_ADR_PREL_PG_HI21_NC)
		return;

	etm_array__for_each(&reader->file->sections, placed) {
		if (placed->offset == text->header.sh_offset &&
		    (placed->start + rela->r_offset) % SZ_4K >= SZ_4K - 2 * A64_INSN_SIZE)
			add_site(reader, placed->offset + rela->r_offset);
	}
}

/* In a module, the first field of each entry is filled in by a relocation. */
static void add_entry_sites(struct reader *reader, enum table table, const struct section *section,
			    const GElf_Rela *rela)
{
	u64 entry = section->header.sh_offset + rela->r_offset;
	GElf_Sym sym;

	if (rela->r_offset % tables[table].entry_size)
		return;
	if (!in_file(reader->file, entry, tables[table].entry_size) ||
	    !gelf_getsym(reader->symbols, GELF_R_SYM(rela->r_info), &sym) ||
	    sym.st_shndx >= reader->sections.nr) {
		reader->err = reader->err ?: -EINVAL;
		return;
	}
	add_sites(reader, table, reader->file->bytes + entry,
		  reader->sections.at[sym.st_shndx].header.sh_offset + sym.st_value +
		  rela->r_addend);
}

static enum table table_of(const struct section *section)
{
	enum table table = 0;

	while (table < NR_TABLES && strcmp(section->name, tables[table].sections[0]) &&
	       strcmp(section->name, tables[table].sections[1] ?: tables[table].sections[0]))
		table++;
	return table;
}

int cs_layout__module(struct cs_file *file, u64 address)
{
	struct reader reader;

	open_elf(&reader, file);
	if (file->unlinked)
		place_module(&reader, address);

	etm_array__for_each(&reader.sections, section) {
		const struct section *target;
		enum table table;
		Elf_Data *data;
		GElf_Rela rela;

		if (section->header.sh_type != SHT_RELA ||
		    section->header.sh_info >= reader.sections.nr)
			continue;

		target = &reader.sections.at[section->header.sh_info];
		table = table_of(target);
		data = is_text(target) || table < NR_TABLES ? elf_getdata(section->scn, NULL) : NULL;
		for (int i = 0; data && gelf_getrela(data, i, &rela); i++) {
			if (table < NR_TABLES)
				add_entry_sites(&reader, table, target, &rela);
			else
				add_veneer_site(&reader, target, &rela);
		}
	}
	return close_elf(&reader);
}
