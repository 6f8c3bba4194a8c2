// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <inttypes.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "util/data.h"
#include "util/env.h"
#include "util/input/fetch.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/namespaces.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "user.h"

static const char file_remedy[] =
	"  Run 'perf archive' on the traced system, name a copy of its files with --symfs,\n"
	"  or " FETCH_REMEDY ".\n";
static const char no_id_remedy[] =
	"  Name a copy of the file that ran with --symfs. Link with --build-id, and perf record keeps one.\n";
static const char vdso_remedy[] =
	"  Record with this version of perf, which saves it, or decode on the traced system.\n";
static const char jit_remedy[] =
	"  Keep the files that 'perf inject --jit' writes, and give both commands the same --symfs.\n";
static const char anonymous_remedy[] =
	"  If the runtime writes a jitdump, record with -k 1 and add the code with 'perf inject --jit',\n"
	"  in a run of its own before any with --itrace.\n";
static const char patched_jit[] =
	"The trace contradicts some JIT functions, which the runtime must have patched after it dumped them. Branches in those are left out.\n";
static const char moved_jit[] =
	"The runtime moved a JIT function, and its jitdump does not show where the branches out of it then led. Histories stop at those.\n";

void cs_user__init(struct cs_user *user, const struct cs_recording *rec, struct cs_images *images)
{
	user->rec = rec;
	user->images = images;
	cs_hashmap__init(&user->files);
}

void cs_user__exit(struct cs_user *user)
{
	hashmap__clear(&user->files);
}

static bool is_jit(const struct cs_mapping *mapping)
{
	return mapping->source == CS_SOURCE_JIT || mapping->source == CS_SOURCE_MOVED_JIT;
}

static bool recorded_here(struct perf_session *session)
{
	const struct perf_env *env = perf_session__env(session);
	struct utsname host;

	return !uname(&host) && env->hostname && !strcmp(env->hostname, host.nodename) &&
	       env->os_release && !strcmp(env->os_release, host.release) &&
	       env->arch && !strcmp(env->arch, host.machine);
}

/* With no build ID, the record has the inode, and the recording is as new as its last record. */
static bool was_replaced(struct perf_session *session, const struct cs_mapping *mapping,
			 const struct stat *file)
{
	const struct dso_id *id = &mapping->id;
	struct stat data;

	if (symbol_conf.symfs[0] || !id->mmap2_valid || file->st_dev != makedev(id->maj, id->min) ||
	    !recorded_here(session))
		return false;
	return file->st_ino != id->ino ||
	       (!fstat(perf_data__fd(session->data), &data) && file->st_mtime > data.st_mtime);
}

static void open_file(struct cs_file *file, struct dso *dso)
{
	struct nscookie namespace;
	char path[PATH_MAX];

	cs_file__try_cache(file, "elf");
	if (file->state == CS_FILE_USABLE)
		return;

	/* If the process is still running, its files may be in a container. */
	symbol__join_symfs(path, dso__long_name(dso));
	nsinfo__mountns_enter(dso__nsinfo(dso), &namespace);
	cs_file__try(file, path);
	if (file->state == CS_FILE_MISSING && dso__nsinfo(dso)) {
		char *rooted = dso__filename_with_chroot(dso, path);

		cs_file__try(file, rooted);
		free(rooted);
	}
	nsinfo__mountns_exit(&namespace);
}

/*
 * For a recording that did not save it. The kernel patches the vDSO to suit the CPU,
 * so its build ID proves little. Without one, perf's dso is a copy of this host's.
 */
static void open_vdso(struct cs_user *user, struct cs_file *file, struct dso *dso)
{
	file->unproven = true;
	cs_file__try_cache(file, "vdso");
	if (dso__long_name(dso)[0] != '/')
		cs_file__try_symfs(file, dso__long_name(dso));
	else if (recorded_here(user->rec->session))
		cs_file__try(file, dso__long_name(dso));
}

/* When a function is moved, the branches that leave it are given other offsets. */
static int doubt_branches_out(struct cs_file *file, const struct cs_section *text)
{
	u64 size = text->last - text->start + 1;

	file->sites_text = moved_jit;
	for (u64 at = 0; at + A64_INSN_SIZE <= size; at += A64_INSN_SIZE) {
		u32 opcode = get_unaligned_le32(file->bytes + text->offset + at);
		s32 offset = 0;

		if (etm_insn__is_direct(a64__classify(opcode, &offset)) &&
		    at + (s64)offset * A64_INSN_SIZE >= size &&
		    etm_array__add(&file->sites, text->offset + at))
			return -ENOMEM;
	}
	return 0;
}

/*
 * The mapping can reach on over the function's unwinding tables, which were not there
 * in memory. The file's one segment has only the code. Its machine may be that of the
 * host which made the file.
 */
static int fit_jit(struct cs_file *file, const struct cs_mapping *mapping)
{
	struct cs_section text = { mapping->start, mapping->last, mapping->pgoff };
	struct {
		Elf64_Ehdr header;
		Elf64_Phdr segment;
	} elf;

	file->unproven = true;
	file->elf_machine = EM_NONE;
	if (cs_file__read(file, 0, &elf, sizeof(elf)) == sizeof(elf) &&
	    elf.header.e_ident[EI_CLASS] == ELFCLASS64 && elf.header.e_phnum == 1 &&
	    elf.segment.p_offset == text.offset && elf.segment.p_filesz - 1 < text.last - text.start)
		text.last = text.start + elf.segment.p_filesz - 1;

	if (text.offset >= file->size || text.last - text.start >= file->size - text.offset) {
		cs_file__reject(file, CS_FILE_TOO_SHORT);
		return 0;
	}
	return etm_array__add(&file->sections, text) ?:
	       mapping->source == CS_SOURCE_MOVED_JIT ? doubt_branches_out(file, &text) : 0;
}

static struct cs_file *new_file(struct cs_user *user, const struct cs_mapping *mapping,
				struct dso *dso)
{
	/* When perf loads symbols, it gives a dso with no build ID that of the file it found. */
	bool has_id = build_id__is_defined(&mapping->id.build_id) || dso__header_build_id(dso);
	struct cs_file *file = cs_images__new_file(user->images, has_id ? dso__bid(dso) : NULL);

	if (!file)
		return NULL;

	file->unproven = !has_id;
	if (mapping->source == CS_SOURCE_VDSO)
		open_vdso(user, file, dso);
	else
		open_file(file, dso);
	if (mapping->source == CS_SOURCE_FILE)
		cs_file__try_servers(file);
	if (file->state != CS_FILE_USABLE)
		return file;

	if (is_jit(mapping) && fit_jit(file, mapping))
		user->images->err = -ENOMEM;
	if (mapping->source == CS_SOURCE_FILE && !has_id &&
	    was_replaced(user->rec->session, mapping, &file->stat))
		cs_file__reject(file, CS_FILE_REPLACED);
	return file;
}

/* The session keeps each dso until it ends. */
static struct cs_file *file_of_dso(struct cs_user *user, const struct cs_mapping *mapping,
				   struct dso *dso)
{
	struct cs_file *file;

	if (is_jit(mapping))
		return new_file(user, mapping, dso);
	if (hashmap__find(&user->files, RC_CHK_ACCESS(dso), &file))
		return file;

	file = new_file(user, mapping, dso);
	if (file && hashmap__add(&user->files, RC_CHK_ACCESS(dso), file))
		user->images->err = -ENOMEM;
	return file;
}

/* perf's map knows Android's libraries, containers, and the build IDs in the file's header. */
static void look_for_file(struct cs_user *user, struct cs_mapping *mapping)
{
	struct machine *machine = &user->rec->session->machines.host;
	struct thread *thread = machine__findnew_thread(machine, mapping->pid, mapping->pid);
	struct map *map = NULL;

	if (thread)
		map = map__new(machine, mapping->start, mapping->last - mapping->start + 1,
			       mapping->pgoff, &mapping->id, mapping->prot, mapping->flags,
			       mapping->name, thread);
	if (map) {
		mapping->file_offset = map__pgoff(map);
		mapping->file = file_of_dso(user, mapping, map__dso(map));
	} else if (mapping->source == CS_SOURCE_VDSO) {
		/* perf found none on this host. */
		mapping->file = cs_images__new_file(user->images, NULL);
	} else {
		user->images->err = -ENOMEM;
	}
	map__put(map);
	thread__put(thread);
}

static struct cs_file *saved_vdso(struct cs_user *user)
{
	struct cs_mapping *saved = user->rec->text.vdso;

	if (!saved->file) {
		saved->file = cs_images__new_file(user->images, NULL);
		if (saved->file)
			cs_file__borrow(saved->file, saved->bytes.at, saved->bytes.nr);
	}
	return saved->file;
}

void cs_user__warn(struct cs_user *user, const struct cs_mapping *mapping,
		   enum cs_file_state state)
{
	struct cs_images *images = user->images;
	struct cs_file *file = mapping->file;

	if (images->quiet || images->err)
		return;

	/* There can be any number of JIT functions, so only the first is named. */
	if (is_jit(mapping) && state == CS_FILE_CONTRADICTED) {
		if (cs_images__first_time(images, patched_jit))
			pr_warning(CS_PREFIX "%s", patched_jit);
	} else if (is_jit(mapping)) {
		if (cs_images__first_time(images, jit_remedy))
			cs_file__warn(file, mapping->name, state, jit_remedy);
	} else if (mapping->source == CS_SOURCE_VDSO) {
		cs_file__warn(file, mapping->name, state, user->rec->text.vdso ? "" : vdso_remedy);
	} else {
		cs_file__warn(file, mapping->name, state,
			      file->unproven ? no_id_remedy : file_remedy);
	}
}

bool cs_user__find(struct cs_user *user, const struct cs_view *view, u64 address, bool aarch64,
		   struct etm_region *region)
{
	struct cs_mapping *mapping = view->mapping;
	struct cs_section section = { view->start, view->last, 0 };
	enum cs_file_state state;
	struct cs_file *file;

	if (mapping->source == CS_SOURCE_VDSO && user->rec->text.vdso)
		mapping->file = saved_vdso(user);
	else if (mapping->source != CS_SOURCE_ANONYMOUS && !mapping->file)
		look_for_file(user, mapping);

	file = mapping->file;
	if (file && file->sections.nr)
		section.last = min(section.last, file->sections.at[0].last);
	if (!file || address > section.last) {
		if (!user->images->err && cs_images__first_time(user->images, anonymous_remedy))
			pr_warning(CS_PREFIX "Process %d ran anonymous (JIT) code at %#" PRIx64 ", which is in no file. Branches in it are left out.\n%s",
				   mapping->pid, address, anonymous_remedy);
		return false;
	}

	section.offset = mapping->file_offset + (section.start - mapping->start);
	state = cs_file__state(file, aarch64);
	if (state == CS_FILE_USABLE &&
	    cs_images__region(user->images, file, section, address, region))
		return true;

	cs_user__warn(user, mapping, state == CS_FILE_USABLE ? CS_FILE_TOO_SHORT : state);
	return false;
}
