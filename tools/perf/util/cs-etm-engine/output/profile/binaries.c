// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/cs-etm-engine/code/layout.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/session.h"
#include "util/strlist.h"
#include "util/symbol.h"
#include "binaries.h"

void cs_binaries__init(struct cs_binaries *binaries, struct cs_code *code)
{
	binaries->code = code;
	binaries->unknown.name = "[unknown]";
	binaries->unknown.excuse = "the recording does not tell which file this code was";
	cs_hashmap__init(&binaries->of_mapping);
}

void cs_binaries__exit(struct cs_binaries *binaries)
{
	etm_array__for_each(&binaries->list, item) {
		struct cs_binary *binary = *item;

		etm_array__free(&binary->segments);
		etm_array__free(&binary->ranges.list);
		etm_array__free(&binary->branches.list);
		free((char *)binary->name);
		free(binary->stem);
		free(binary);
	}
	etm_array__free(&binaries->list);
	hashmap__clear(&binaries->of_mapping);
}

static int read_segments(struct cs_binary *binary, const struct cs_file *file)
{
	Elf64_Ehdr header;
	Elf64_Phdr phdr;

	/* A module has no addresses, so they count from its first code. */
	if (file->unlinked && file->sections.nr)
		return etm_array__add(&binary->segments,
				      (struct cs_section){ 0, file->size, file->sections.at[0].offset });

	if (cs_file__read(file, 0, &header, sizeof(header)) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) || header.e_machine != EM_AARCH64 ||
	    header.e_ident[EI_CLASS] != ELFCLASS64)
		return 0;

	for (size_t i = 0; i < header.e_phnum; i++) {
		if (cs_file__read(file, header.e_phoff + i * sizeof(phdr), &phdr,
				  sizeof(phdr)) != sizeof(phdr))
			break;
		if (phdr.p_type == PT_LOAD && (phdr.p_flags & PF_X) && phdr.p_filesz &&
		    etm_array__add(&binary->segments, (struct cs_section){
				phdr.p_vaddr, phdr.p_vaddr + phdr.p_filesz - 1, phdr.p_offset }))
			return -ENOMEM;
	}
	return 0;
}

u64 cs_binary__address(const struct cs_binary *binary, u64 offset)
{
	const struct cs_section *found = binary->segments.at;

	etm_array__for_each(&binary->segments, segment) {
		if (offset - segment->offset <= segment->last - segment->start)
			found = segment;
	}
	return found->start + (offset - found->offset);
}

static bool is_wanted(const char *name)
{
	const char *slash = strrchr(name, '/');

	return !symbol_conf.dso_list || strlist__has_entry(symbol_conf.dso_list, name) ||
	       (slash && strlist__has_entry(symbol_conf.dso_list, slash + 1));
}

/* One file can have several dsos, as when containers each have a copy. */
static bool same_contents(const struct cs_file *a, const struct cs_file *b)
{
	return a == b || (a && b && a->size == b->size && !memcmp(a->bytes, b->bytes, a->size));
}

/* @excuse applies if @file cannot be used. */
static struct cs_binary *findnew(struct cs_binaries *binaries, const char *name,
				 struct cs_file *file, const char *excuse)
{
	struct cs_binary *binary;

	if (!is_wanted(name))
		excuse = "not in --dsos";
	if (!is_wanted(name) || (file && file->state != CS_FILE_USABLE))
		file = NULL;

	etm_array__for_each(&binaries->list, item) {
		if (!strcmp((*item)->name, name) && same_contents((*item)->file, file))
			return *item;
	}

	binary = zalloc(sizeof(*binary));
	if (!binary || etm_array__add(&binaries->list, binary)) {
		free(binary);
		binaries->err = -ENOMEM;
		return &binaries->unknown;
	}
	binary->name = strdup(name);
	if (!binary->name || (file && read_segments(binary, file))) {
		etm_array__free(&binary->segments);
		free((char *)binary->name);
		free(binary);
		binaries->list.nr--;
		binaries->err = -ENOMEM;
		return &binaries->unknown;
	}

	if (binary->segments.nr)
		binary->file = file;
	else
		binary->excuse = file ? "not an arm64 ELF file" : excuse;
	return binary;
}

static struct cs_binary *remember(struct cs_binaries *binaries, const void *key,
				  struct cs_binary *binary)
{
	if (hashmap__add(&binaries->of_mapping, key, binary))
		binaries->err = -ENOMEM;
	return binary;
}

static bool find_user(struct cs_binaries *binaries, const struct cs_run *run, u64 address,
		      struct cs_window *window)
{
	const struct cs_recording *rec = binaries->code->rec;
	struct cs_span whole = { run->when.start.from, run->when.end.to };
	const struct cs_process *process;
	struct cs_mapping *mapping;
	struct etm_region region;
	struct cs_view view;

	process = cs_run__process(run, rec);
	if (!process)
		return false;

	view = cs_process__view(process, address, whole);
	if (view.ambiguous)
		view = cs_process__view(process, address, run->when.during);
	mapping = view.mapping;
	if (!mapping)
		return false;

	if (!hashmap__find(&binaries->of_mapping, mapping, &window->binary)) {
		bool is_file = mapping->source == CS_SOURCE_FILE;

		/* This opens the file, if the decoder has had no need to. */
		if (is_file)
			cs_user__find(&binaries->code->user, &view, address,
				      run->etm.context.aarch64, &region);
		window->binary = remember(binaries, mapping,
			is_file ? findnew(binaries, mapping->name, mapping->file,
					  "its file is missing or is not the one that ran; see --symfs") :
			findnew(binaries, mapping->source == CS_SOURCE_VDSO ? "[vdso]" : "[JIT code]",
				NULL, "not from a file"));
	}
	window->start = view.start;
	window->last = view.last;
	window->offset = mapping->file_offset + (view.start - mapping->start);
	return true;
}

/* The decoder may have read a copy of memory, but a profile is in terms of the file. */
static struct cs_binary *open_kernel(struct cs_binaries *binaries, struct map *map, bool module)
{
	struct cs_code *code = binaries->code;
	const struct cs_mapping *text = code->rec->text.kernel;
	const char *symbol = text && text->pgoff ? strchr(text->name, ']') : NULL;
	struct dso *dso = map__dso(map);
	const char *name = module ? dso__long_name(dso) : "vmlinux";
	struct cs_file *file = cs_images__new_file(&code->images, dso__bid(dso));

	if (!file) {
		binaries->err = -ENOMEM;
		return &binaries->unknown;
	}

	if (module) {
		file->compression = dso__comp(dso);
		cs_file__try_symfs(file, name);
	} else if (symbol_conf.vmlinux_name) {
		cs_file__try(file, symbol_conf.vmlinux_name);
		cs_file__try_symfs(file, symbol_conf.vmlinux_name);
	}
	cs_file__try_cache(file, "elf");
	for (int i = 0; !module && !symbol_conf.vmlinux_name && i < vmlinux_path__nr_entries; i++)
		cs_file__try_symfs(file, vmlinux_path[i]);
	cs_file__try_servers(file);

	if (file->state == CS_FILE_USABLE &&
	    (module ? cs_layout__module(file, map__start(map)) :
		      cs_layout__vmlinux(file, symbol ? symbol + 1 : "", text ? text->pgoff : 0)))
		cs_file__reject(file, CS_FILE_NO_LAYOUT);
	return findnew(binaries, name, file, module ? "no usable module file; see --symfs" :
						      "no usable vmlinux; name it with -k");
}

static bool find_kernel(struct cs_binaries *binaries, const struct cs_run *run, u64 address,
			struct cs_window *window)
{
	const struct cs_recording *rec = binaries->code->rec;
	struct machine *machine = &rec->session->machines.host;
	struct map *map;
	struct dso *dso;

	if (cs_recording__is_guest(rec, &run->etm.context))
		return false;
	map = maps__find(machine__kernel_maps(machine), address);
	if (!map)
		return false;

	dso = map__dso(map);
	if (!hashmap__find(&binaries->of_mapping, RC_CHK_ACCESS(dso), &window->binary))
		window->binary = remember(binaries, RC_CHK_ACCESS(dso),
			open_kernel(binaries, map, !RC_CHK_EQUAL(map, machine__kernel_map(machine))));
	map__put(map);
	if (!window->binary->file)
		return true;

	etm_array__for_each(&window->binary->file->sections, section) {
		if (address >= section->start && address <= section->last) {
			*window = (struct cs_window){ window->binary, section->start, section->last,
						      section->offset };
			return true;
		}
	}
	return false;
}

struct cs_window cs_binaries__find(struct cs_binaries *binaries, const struct cs_run *run,
				   u64 address)
{
	struct cs_window window = { .start = address, .last = address };

	if (!(run->etm.context.el ? find_kernel : find_user)(binaries, run, address, &window))
		window.binary = &binaries->unknown;
	return window;
}
