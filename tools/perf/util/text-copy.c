// SPDX-License-Identifier: GPL-2.0
#include "text-copy.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>
#include <sys/stat.h>
#include <api/fs/fs.h>
#include <internal/lib.h>
#include <linux/coresight-pmu.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>
#include <symbol/kallsyms.h>

#include "debug.h"
#include "etm-decoder/a64.h"
#include "etm-decoder/array.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "find-map.c"
#include "machine.h"
#include "sample.h"
#include "symbol.h"
#include "text-watch.h"
#include "vdso.h"

/* The size of a record has 16 bits. */
#define BYTES_PER_RECORD	SZ_32K

#define NOT_SAVED	"  Its code is not saved. Decoding its trace will need vmlinux, and give short histories.\n"

/* Code that runs at @address. kcore has it at @source, which differs for an alias. */
struct text_piece {
	u64 address;
	u64 source;
	DECLARE_ETM_ARRAY(bytes, u8);
};

struct kcore_segment {
	u64 start, size, offset;
};

/* Each time that a module is loaded, its folder in sysfs gets a new @inode. */
struct text_module {
	char name[NAME_MAX + 1];
	u64 start;
	ino_t inode;
};

struct text_copy {
	int kcore;
	struct text_watch watch;
	DECLARE_ETM_ARRAY(segments, struct kcore_segment);
	DECLARE_ETM_ARRAY(pieces, struct text_piece);
	DECLARE_ETM_ARRAY(modules, struct text_module);
};

/* Of a module, a BPF program or other code that the kernel has loaded or made. */
struct loaded_symbol {
	u64 address;
	bool data;
};

struct text_symbols {
	struct text_copy *copy;
	u64 stext, etext;
	u64 patcher, loader;
	u64 ret_to_user, tramp_vectors, tramp_exit;
	DECLARE_ETM_ARRAY(loaded, struct loaded_symbol);
};

bool text_copy__wanted(struct evlist *evlist, bool kernel)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;

		if (evsel__is_aux_event(evsel) &&
		    !strcmp(evsel__pmu_name(evsel), CORESIGHT_ETM_PMU_NAME) &&
		    !(kernel ? attr->exclude_kernel : attr->exclude_user))
			return true;
	}
	return false;
}

static int add_segment(u64 start, u64 size, u64 offset, void *data)
{
	struct text_copy *copy = data;

	return etm_array__add(&copy->segments, (struct kcore_segment){ start, size, offset });
}

static int read_kcore(const struct text_copy *copy, u64 address, void *buf, size_t size)
{
	etm_array__for_each(&copy->segments, segment) {
		u64 skip = address - segment->start;

		if (skip < segment->size && size <= segment->size - skip)
			return preadn(copy->kcore, buf, size, segment->offset + skip) ==
			       (ssize_t)size ? 0 : -EIO;
	}
	return -EFAULT;
}

static int add_text(struct text_copy *copy, u64 address, u64 source, size_t size)
{
	struct text_piece *piece = etm_array__last(&copy->pieces);
	int err;

	if (!piece || piece->address + piece->bytes.nr != address) {
		if (etm_array__add(&copy->pieces, (struct text_piece){ address, source, {} }))
			return -ENOMEM;
		piece = etm_array__last(&copy->pieces);
	}
	err = etm_array__reserve(&piece->bytes, size) ?:
	      read_kcore(copy, source, piece->bytes.at + piece->bytes.nr, size);
	if (!err)
		piece->bytes.nr += size;
	return err;
}

static int note_symbol(void *data, const char *name, char type, u64 address)
{
	struct text_symbols *symbols = data;

	if (strchr(name, '[')) {
		bool is_data = strchr("bBdDrR", type);

		if (is_data || kallsyms__is_function(type))
			return etm_array__add(&symbols->loaded,
					      (struct loaded_symbol){ address, is_data });
	} else if (!strcmp(name, "_stext")) {
		symbols->stext = address;
	} else if (!strcmp(name, "_etext")) {
		symbols->etext = address;
	} else if (!strcmp(name, TEXT_WATCH_PATCHER)) {
		symbols->patcher = address;
	} else if (!strcmp(name, TEXT_WATCH_LOADER)) {
		symbols->loader = address;
	} else if (!strcmp(name, "ret_to_user")) {
		symbols->ret_to_user = address;
	} else if (!strcmp(name, "tramp_vectors")) {
		symbols->tramp_vectors = address;
	} else if (!strcmp(name, "tramp_exit")) {
		symbols->tramp_exit = address;
	}
	return 0;
}

/* 0 if the module is not loaded. */
static ino_t module_inode(const struct text_module *module)
{
	char path[PATH_MAX];
	struct stat st;

	scnprintf(path, sizeof(path), "%s/module/%s", sysfs__mountpoint(), module->name);
	return stat(path, &st) ? 0 : st.st_ino;
}

/* A module's PLT has no symbol, and may come first. @name is in brackets. */
static int note_module(void *data, const char *name, u64 start, u64 size __maybe_unused)
{
	struct text_symbols *symbols = data;
	struct text_module module = { .start = start };

	strlcpy(module.name, name + 1, min(strlen(name) - 1, sizeof(module.name)));
	module.inode = module_inode(&module);
	return etm_array__add(&symbols->copy->modules, module) ?:
	       etm_array__add(&symbols->loaded, (struct loaded_symbol){ start, false });
}

static int compare_symbols(const void *left, const void *right)
{
	const struct loaded_symbol *a = left, *b = right;

	return etm_compare(a->address / page_size, b->address / page_size) ?: b->data - a->data;
}

/*
 * Nothing gives the size of such text. It ends at the guard page that follows each
 * vmalloc area, which reads as zeros, or where data starts. Data is never copied.
 */
static int add_loaded_text(struct text_copy *copy, struct text_symbols *symbols)
{
	const struct loaded_symbol *list = symbols->loaded.at;
	size_t nr = symbols->loaded.nr;

	etm_array__sort(&symbols->loaded, compare_symbols);
	for (size_t i = 0; i < nr;) {
		for (u64 page = round_down(list[i].address, (u64)page_size);; page += page_size) {
			bool data = i < nr && list[i].data && list[i].address - page < page_size;
			struct text_piece *piece;
			int err;

			while (i < nr && list[i].address - page < page_size)
				i++;
			err = data ? -EFAULT : add_text(copy, page, page, page_size);
			if (err == -EFAULT)
				break;
			if (err)
				return err;

			piece = etm_array__last(&copy->pieces);
			if (!memchr_inv(piece->bytes.at + piece->bytes.nr - page_size, 0,
					page_size)) {
				piece->bytes.nr -= page_size;
				break;
			}
		}
	}
	return 0;
}

/* The constant that MOVN, MOVK and MOVK at @code put in x29, or 0 if they are not there. */
static u64 constant_in_x29(const u8 *code)
{
	static const u32 opcodes[] = { 0x92c0001d, 0xf2a0001d, 0xf280001d };
	const u32 immediate = GENMASK(20, 5);
	u64 value = 0;

	for (size_t i = 0; i < ARRAY_SIZE(opcodes); i++) {
		u32 insn = get_unaligned_le32(code + i * A64_INSN_SIZE);

		if ((insn & ~immediate) != opcodes[i])
			return 0;
		value = value << 16 | (insn & immediate) >> 5;
	}
	return value ^ GENMASK_ULL(63, 32);
}

/*
 * With KPTI, the way into and out of the kernel runs at an alias in the fixmap, which
 * kcore lacks. Only the jump to it in kernel_exit, in entry.S, tells where that is.
 */
static int add_trampolines(struct text_copy *copy, const struct text_symbols *symbols)
{
	u64 exit_offset = symbols->tramp_exit - symbols->tramp_vectors;
	u8 code[SZ_1K];

	if (!symbols->tramp_vectors || exit_offset > SZ_64K ||
	    read_kcore(copy, symbols->ret_to_user, code, sizeof(code)))
		return 0;

	for (size_t at = 0; at + 3 * A64_INSN_SIZE <= sizeof(code); at += A64_INSN_SIZE) {
		u64 alias = constant_in_x29(code + at);

		if (alias && !((alias ^ symbols->tramp_exit) % SZ_4K))
			return add_text(copy, alias - exit_offset, symbols->tramp_vectors,
					round_up(exit_offset + 1, SZ_4K));
	}
	return 0;
}

static int read_text(struct text_copy *copy, const char *proc, struct text_symbols *symbols)
{
	char path[PATH_MAX];
	bool is_64_bit;
	int err;

	scnprintf(path, sizeof(path), "%s/kcore", proc);
	copy->kcore = open(path, O_RDONLY | O_CLOEXEC);
	if (copy->kcore < 0)
		return -errno;
	if (file__read_maps(copy->kcore, /*exe=*/true, add_segment, copy, &is_64_bit))
		return -ENOEXEC;

	/* kptr_restrict turns every address into 0. */
	scnprintf(path, sizeof(path), "%s/kallsyms", proc);
	if (kallsyms__parse(path, symbols, note_symbol) == -ENOMEM)
		return -ENOMEM;
	if (!symbols->stext || symbols->etext <= symbols->stext)
		return -EPERM;

	/* A kernel that takes no modules has no such file. */
	scnprintf(path, sizeof(path), "%s/modules", proc);
	modules__parse(path, symbols, note_module);

	err = text_watch__start(&copy->watch, symbols->patcher, symbols->loader);
	if (err)
		pr_warning("Cannot set hardware breakpoints to watch the kernel patch itself: %s.\n"
			   NOT_SAVED "  Record as root, when no debugger or other perf holds the breakpoints.\n",
			   err == -ENOSPC ? "too few are free" : str_error_r(-err, path, sizeof(path)));

	return add_text(copy, symbols->stext, symbols->stext, symbols->etext - symbols->stext) ?:
	       add_trampolines(copy, symbols) ?: add_loaded_text(copy, symbols);
}

int text_copy__new(struct text_copy **copy, const char *proc)
{
	struct text_symbols symbols = {};
	int err;

	*copy = symbols.copy = zalloc(sizeof(**copy));
	err = *copy ? read_text(*copy, proc, &symbols) : -ENOMEM;
	etm_array__free(&symbols.loaded);
	if (err) {
		text_copy__delete(*copy);
		*copy = NULL;
	}
	return err;
}

void text_copy__delete(struct text_copy *copy)
{
	if (!copy)
		return;

	text_watch__exit(&copy->watch);
	if (copy->kcore >= 0)
		close(copy->kcore);
	etm_array__for_each(&copy->pieces, piece)
		etm_array__free(&piece->bytes);
	etm_array__free(&copy->pieces);
	etm_array__free(&copy->segments);
	etm_array__free(&copy->modules);
	free(copy);
}

struct text_output {
	const struct perf_tool *tool;
	perf_event__handler_t process;
	struct machine *machine;
	u16 cpumode;
};

static int put_text(const struct text_output *out, u64 address, const u8 *bytes, size_t size)
{
	size_t body = offsetof(struct perf_record_text_poke_event, bytes) + size;
	size_t total = PERF_ALIGN(body, sizeof(u64)) + out->machine->id_hdr_size;
	union perf_event *event = zalloc(max(total, sizeof(*event)));
	int err;

	if (!event)
		return -ENOMEM;

	event->header = (struct perf_event_header){ PERF_RECORD_TEXT_POKE, out->cpumode, total };
	event->text_poke.addr = address;
	event->text_poke.new_len = size;
	if (size)
		memcpy(event->text_poke.bytes, bytes, size);
	err = out->process(out->tool, event, NULL, out->machine);
	free(event);
	return err;
}

static int put_unchanged(const struct text_output *out, u64 address, const u8 *before,
			 const u8 *now, size_t size)
{
	size_t from = 0;
	int err = 0;

	if (!memcmp(before, now, size))
		return put_text(out, address, now, size);

	for (size_t at = 0; !err && at <= size; at += A64_INSN_SIZE) {
		if (at < size && !memcmp(before + at, now + at, A64_INSN_SIZE))
			continue;
		if (at > from)
			err = put_text(out, address + from, now + from, at - from);
		from = at + A64_INSN_SIZE;
	}
	return err;
}

/* Make the instructions differ from whatever is read next. */
static void spoil(void *data, u64 address, u64 size)
{
	struct text_copy *copy = data;

	etm_array__for_each(&copy->pieces, piece) {
		u64 start = max(address, piece->address);
		u64 end = min_t(u64, address + size, piece->address + piece->bytes.nr);

		if (start < end)
			memset(piece->bytes.at + (start - piece->address), 0xff, end - start);
	}
}

/* A module that went and came back can read the same, though another ran in its place. */
static void spoil_reloaded(struct text_copy *copy)
{
	etm_array__for_each(&copy->modules, module) {
		ino_t inode = module_inode(module);

		etm_array__for_each(&copy->pieces, piece) {
			if (inode != module->inode && module->start - piece->address < piece->bytes.nr)
				spoil(copy, piece->address, piece->bytes.nr);
		}
		module->inode = inode;
	}
}

int text_copy__synthesize(struct text_copy *copy, const struct perf_tool *tool,
			  perf_event__handler_t process, struct machine *machine)
{
	struct text_output out = { tool, process, machine, PERF_RECORD_MISC_KERNEL };
	enum text_watch_result watched = text_watch__read(&copy->watch, spoil, copy);
	bool known = watched == TEXT_WATCH_COMPLETE;
	u8 now[BYTES_PER_RECORD];

	if (watched == TEXT_WATCH_OVERRUN)
		pr_warning("The kernel patched too much of itself during the recording.\n"
			   NOT_SAVED "  Turn ftrace on or off before recording.\n");
	if (watched == TEXT_WATCH_HOTPLUG)
		pr_warning("The kernel may have patched itself unseen, as a CPU went offline or came online.\n"
			   NOT_SAVED "  Record while the CPUs stay as they are.\n");

	spoil_reloaded(copy);
	etm_array__for_each(&copy->pieces, piece) {
		for (size_t at = 0; at < piece->bytes.nr; at += sizeof(now)) {
			size_t size = min(sizeof(now), piece->bytes.nr - at);
			u8 *before = piece->bytes.at + at;
			int err = read_kcore(copy, piece->source + at, now, size);

			if (!err && known)
				err = put_unchanged(&out, piece->address + at, before, now, size);
			if (err)
				return err;
			memcpy(before, now, size);
		}
	}
	return known ? 0 : put_text(&out, copy->pieces.at[0].address, NULL, 0);
}

int text_copy__synthesize_vdso(const struct perf_tool *tool, perf_event__handler_t process,
			       struct machine *machine)
{
	struct text_output out = { tool, process, machine, PERF_RECORD_MISC_USER };
	void *start, *end;
	int err = 0;

	if (find_map(&start, &end, VDSO__MAP_NAME))
		return 0;

	for (; !err && start < end; start += BYTES_PER_RECORD)
		err = put_text(&out, (unsigned long)start, start,
			       min_t(size_t, (end - start), BYTES_PER_RECORD));
	return err;
}
