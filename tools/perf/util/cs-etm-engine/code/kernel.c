// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>

#include "util/data.h"
#include "util/input/fetch.h"
#include "util/machine.h"
#include "util/session.h"
#include "util/symbol.h"
#include "kernel.h"
#include "layout.h"

#define SAVE_REMEDY	"  Record as root with this version of perf, which saves the code that runs"
#define EARLY_REMEDY	"  Load modules and BPF programs, and turn on tracepoints and probes, before recording.\n"

static const char file_remedy[] =
	SAVE_REMEDY ",\n  name the kernel with -k and its modules with --symfs,\n  or " FETCH_REMEDY ".\n";
static const char patch_sites[] =
	"The recording does not hold the kernel's code, and its files do not show how it was patched. Histories stop wherever it may have been.\n"
	SAVE_REMEDY ".\n";
static const char empty_kcore[] =
	"The kernel ran code that was loaded after --kcore made its copy. Branches in it are left out.\n"
	EARLY_REMEDY;
static const char unwatched[] =
	"perf record could not follow the kernel's patches to itself, and said why. No copy of its code is used, only vmlinux.\n";
static const char kcore_remedy[] =
	"  The kernel was patched after --kcore made its copy, which is not used.\n"
	SAVE_REMEDY ".\n";
static const char changed[] =
	"was patched, loaded or removed during the recording, or was not saved. Histories stop there.\n"
	EARLY_REMEDY;
static const char in_no_file[] =
	"is in no file, as with a BPF program or a KPTI trampoline. Branches in it are left out.\n"
	SAVE_REMEDY ".\n";

static bool refuse(struct cs_kernel *kernel, u64 address, const char *why)
{
	if (!kernel->images->err && cs_images__first_time(kernel->images, why))
		pr_warning(CS_PREFIX "The kernel's code at %#" PRIx64 " %s", address, why);
	return false;
}

/* The ID is in the mmap record or else, under @dso, in the file's header. This puts @dso. */
static struct cs_file *new_file(struct cs_kernel *kernel, const struct cs_mapping *mapping,
				struct dso *dso)
{
	const struct build_id *id = mapping ? &mapping->id.build_id : NULL;
	struct cs_file *file;

	if (!build_id__is_defined(id))
		id = dso && dso__header_build_id(dso) ? dso__bid(dso) : NULL;
	file = cs_images__new_file(kernel->images, id);
	if (file) {
		file->unproven = !id;
		file->sites_text = patch_sites;
	}
	dso__put(dso);
	return file;
}

static void check_layout(struct cs_kernel *kernel, struct cs_file *file, int err)
{
	if (err == -ENOMEM)
		kernel->images->err = err;
	if (err)
		cs_file__reject(file, CS_FILE_NO_LAYOUT);
}

static struct cs_file *open_kcore(struct cs_kernel *kernel)
{
	const struct perf_data *data = kernel->rec->session->data;
	struct cs_file *file = cs_images__new_file(kernel->images, NULL);
	char path[PATH_MAX];

	if (kernel->rec->text.unwatched)
		pr_warning(CS_PREFIX "%s", unwatched);
	if (!file || !data->is_dir || kernel->rec->text.unwatched)
		return file;

	scnprintf(path, sizeof(path), "%s/kcore_dir/kcore", data->path);
	cs_file__try(file, path);
	if (file->state == CS_FILE_USABLE)
		check_layout(kernel, file, cs_layout__kcore(file));
	file->sparse = true;
	/* It shows one moment, and nothing says what was patched after that. */
	file->unproven = true;
	file->sites_text = empty_kcore;
	return file;
}

/* @name is what the user asked for, or NULL to search as perf does. */
static struct cs_file *open_vmlinux(struct cs_kernel *kernel, const struct cs_mapping *mapping,
				    struct dso *dso, const char *name, bool search)
{
	struct cs_file *file = new_file(kernel, mapping, dso);
	const char *symbol = mapping && mapping->pgoff ? strchr(mapping->name, ']') : NULL;

	if (!file)
		return NULL;

	if (name) {
		cs_file__try(file, name);
		cs_file__try_symfs(file, name);
	} else if (search) {
		cs_file__try_cache(file, "elf");
		for (int i = 0; i < vmlinux_path__nr_entries; i++) {
			if (vmlinux_path[i][0] == '/')
				cs_file__try(file, vmlinux_path[i]);
			cs_file__try_symfs(file, vmlinux_path[i]);
		}
		cs_file__try_servers(file);
	}
	if (cs_file__state(file, /*aarch64=*/true) == CS_FILE_USABLE ||
	    cs_file__state(file, /*aarch64=*/false) == CS_FILE_USABLE)
		check_layout(kernel, file, cs_layout__vmlinux(file, symbol ? symbol + 1 : "",
							      mapping ? mapping->pgoff : 0));
	return file;
}

/* No record says when a module is unloaded, and another may have taken its place. */
static struct cs_file *open_module(struct cs_kernel *kernel, const struct cs_mapping *mapping)
{
	struct dsos *dsos = &kernel->rec->session->machines.host.dsos;
	struct cs_file *file = new_file(kernel, mapping, dsos__find(dsos, mapping->name, false));
	struct kmod_path path = {};

	if (!file)
		return NULL;

	kmod_path__parse(&path, mapping->name);
	file->compression = path.comp;
	file->unproven = true;
	cs_file__try_cache(file, "elf");
	cs_file__try_symfs(file, mapping->name);
	cs_file__try_servers(file);
	if (file->state == CS_FILE_USABLE)
		check_layout(kernel, file, cs_layout__module(file, mapping->start));
	return file;
}

static const struct cs_section *section_at(const struct cs_file *file, u64 address)
{
	etm_array__for_each(&file->sections, section) {
		if (address >= section->start && address <= section->last)
			return section;
	}
	return NULL;
}

/* The file that should have @address, of those that were opened. */
static struct cs_file *choose_file(struct cs_kernel *kernel, struct cs_mapping *mapping,
				   u64 address)
{
	struct dsos *dsos = &kernel->rec->session->machines.host.dsos;

	kernel->kcore = kernel->kcore ?: open_kcore(kernel);
	if (!kernel->kcore || kernel->kcore->state != CS_FILE_MISSING)
		return kernel->kcore;

	if (!kernel->vmlinux)
		kernel->vmlinux = open_vmlinux(kernel, kernel->rec->text.kernel,
					       dsos__find_kernel_dso(dsos),
					       symbol_conf.ignore_vmlinux ? NULL :
					       symbol_conf.vmlinux_name, !symbol_conf.ignore_vmlinux);
	if (!kernel->vmlinux || !mapping->name[0] || section_at(kernel->vmlinux, address))
		return kernel->vmlinux;

	mapping->file = mapping->file ?: open_module(kernel, mapping);
	return mapping->file;
}

void cs_kernel__warn(struct cs_kernel *kernel, struct cs_file *file, u64 address,
		     struct cs_span when, enum cs_file_state state)
{
	const struct cs_mapping *module =
		cs_process__view(&kernel->rec->text.space, address, when).mapping;
	char name[64];

	if (kernel->images->quiet || kernel->images->err)
		return;

	scnprintf(name, sizeof(name), "The %s code at %#" PRIx64,
		  file == kernel->guest ? "guest kernel's" : "kernel's", address);
	cs_file__warn(file, module && module->file == file ? module->name : name, state,
		      file == kernel->guest ? "  Name it with 'perf kvm --guestvmlinux'.\n" :
		      file == kernel->kcore ? (state == CS_FILE_CONTRADICTED ? kcore_remedy : "") :
		      state == CS_FILE_NO_LAYOUT ? SAVE_REMEDY ".\n" : file_remedy);
}

static bool find_saved(struct cs_kernel *kernel, const struct cs_view *view, u64 address,
		       struct etm_region *region)
{
	struct cs_mapping *mapping = view->mapping;
	struct cs_section section = { view->start, view->last, view->start - mapping->start };

	if (!mapping->file) {
		mapping->file = cs_images__new_file(kernel->images, NULL);
		if (!mapping->file)
			return false;
		cs_file__borrow(mapping->file, mapping->bytes.at, mapping->bytes.nr);
	}
	return cs_images__region(kernel->images, mapping->file, section, address, region);
}

bool cs_kernel__find(struct cs_kernel *kernel, const struct etm_context *context, u64 address,
		     struct cs_span when, struct etm_region *region)
{
	const struct cs_text *text = &kernel->rec->text;
	struct cs_view view = { .last = ~0ULL };
	const struct cs_section *whole;
	struct cs_section section;
	enum cs_file_state state;
	struct cs_file *file;

	if (cs_recording__is_guest(kernel->rec, context)) {
		if (!kernel->guest)
			kernel->guest = open_vmlinux(kernel, text->guest, NULL,
						     symbol_conf.default_guest_vmlinux_name, false);
		file = kernel->guest;
	} else {
		view = cs_process__view(&text->space, address, when);
		if (view.mapping && view.mapping->source == CS_SOURCE_BYTES)
			return find_saved(kernel, &view, address, region);
		if (!view.mapping || view.mapping->source != CS_SOURCE_FILE || text->saved)
			return refuse(kernel, address, changed);
		file = choose_file(kernel, view.mapping, address);
	}
	if (!file)
		return false;

	state = cs_file__state(file, context->aarch64);
	whole = section_at(file, address);
	if (state == CS_FILE_USABLE && !whole && !file->unlinked)
		return refuse(kernel, address, in_no_file);
	if (state != CS_FILE_USABLE || !whole) {
		cs_kernel__warn(kernel, file, address, when,
				state == CS_FILE_USABLE ? CS_FILE_NO_LAYOUT : state);
		return false;
	}

	section.start = max(whole->start, view.start);
	section.last = min(whole->last, view.last);
	section.offset = whole->offset + (section.start - whole->start);
	return cs_images__region(kernel->images, file, section, address, region) ||
	       refuse(kernel, address, in_no_file);
}
