// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/cs-etm-engine/recording/recording.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/thread.h"
#include "files.h"
#include "images.h"

#define USER_REMEDY								\
	"  Run 'perf archive' on the traced system, name a copy of its files with --symfs,\n" \
	"  or fetch the file from debuginfod and add it with 'perf buildid-cache -a'.\n"
#define KERNEL_REMEDY								\
	"  Record with --kcore, or name the kernel with -k and its modules with --symfs.\n"

struct cs_image {
	struct etm_image image;
	struct cs_file *file;
	u64 offset;
};

static size_t hash_image(long key, void *ctx __maybe_unused)
{
	const struct cs_image *image = (const void *)key;

	return (size_t)image->file + image->offset + image->image.size;
}

static bool equal_images(long left, long right, void *ctx __maybe_unused)
{
	const struct cs_image *a = (const void *)left, *b = (const void *)right;

	return a->file == b->file && a->offset == b->offset && a->image.size == b->image.size;
}

void cs_images__init(struct cs_images *images)
{
	cs_hashmap__init(&images->files);
	hashmap__init(&images->images, hash_image, equal_images, NULL);
}

void cs_images__exit(struct cs_images *images)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(&images->images, entry, bucket) {
		struct cs_image *image = entry->pvalue;

		etm_image__exit(&image->image);
		free(image);
	}
	hashmap__for_each_entry(&images->files, entry, bucket) {
		struct cs_file *file = entry->pvalue;

		cs_file__close(file);
		dso__put(file->dso);
		free(file);
	}
	hashmap__clear(&images->images);
	hashmap__clear(&images->files);
}

static size_t read_image(struct etm_image *decoder_image, size_t offset, void *buf, size_t size)
{
	const struct cs_image *image = container_of(decoder_image, struct cs_image, image);

	return cs_file__read(image->file, image->offset + offset, buf, size);
}

static struct cs_file *find_file(struct cs_images *images, struct machine *machine,
				 struct dso *dso, void (*open_file)(struct cs_file *file))
{
	struct cs_file *file;

	if (hashmap__find(&images->files, RC_CHK_ACCESS(dso), &file))
		return file;

	file = zalloc(sizeof(*file));
	if (!file || hashmap__add(&images->files, RC_CHK_ACCESS(dso), file)) {
		free(file);
		images->err = -ENOMEM;
		return NULL;
	}
	file->dso = dso__get(dso);
	file->machine = machine;
	open_file(file);
	return file;
}

/* [@start, @last] is mapped from @offset in @file. Take the part that holds @address. */
static bool find_region(struct cs_images *images, struct cs_file *file, u64 start, u64 last,
			u64 offset, u64 address, struct etm_region *region)
{
	u64 skip = round_down(address - start, (u64)ETM_IMAGE_MAX_SIZE);
	struct cs_image key = { .file = file, .offset = offset + skip }, *image;

	if (offset >= file->size || address - start >= file->size - offset)
		return false;

	key.image.read = read_image;
	key.image.unlinked = file->unlinked;
	key.image.size = min_t(u64, last - start - skip, ETM_IMAGE_MAX_SIZE - 1) + 1;
	key.image.size = min_t(u64, key.image.size, file->size - key.offset);
	if (!hashmap__find(&images->images, &key, &image)) {
		image = memdup(&key, sizeof(key));
		if (!image || etm_image__init(&image->image) ||
		    hashmap__add(&images->images, image, image)) {
			if (image)
				etm_image__exit(&image->image);
			free(image);
			images->err = -ENOMEM;
			return false;
		}
	}
	region->start = start + skip;
	region->image = &image->image;
	return true;
}

/* perf's map knows the vDSO, Android's libraries and the build IDs in the file's header. */
static struct cs_file *mapping_file(struct cs_images *images, struct machine *machine,
				    struct cs_mapping *mapping)
{
	struct thread *thread;
	struct map *map = NULL;

	if (mapping->file)
		return mapping->file;

	thread = machine__findnew_thread(machine, mapping->pid, mapping->pid);
	if (thread)
		map = map__new(machine, mapping->start, mapping->last - mapping->start + 1,
			       mapping->pgoff, &mapping->id, mapping->prot, mapping->flags,
			       mapping->name, thread);
	if (map) {
		mapping->file_offset = map__pgoff(map);
		mapping->file = find_file(images, machine, map__dso(map), cs_file__open_user);
	}
	map__put(map);
	thread__put(thread);
	return mapping->file;
}

static bool is_anonymous(const struct cs_mapping *mapping)
{
	return is_anon_memory(mapping->name) || is_no_dso_memory(mapping->name) ||
	       (mapping->flags & MAP_HUGETLB) || strstarts(mapping->name, "/memfd:") ||
	       strstarts(mapping->name, "[anon");
}

bool cs_images__user(struct cs_images *images, struct machine *machine,
		     const struct cs_view *view, u64 address, bool aarch64,
		     struct etm_region *region)
{
	struct cs_mapping *mapping = view->mapping;
	struct cs_file *file;

	if (!mapping->file && is_anonymous(mapping)) {
		if (!images->warned_anonymous)
			pr_warning(CS_PREFIX "Process %d ran anonymous (JIT) code at %#" PRIx64 ", which is in no file. Branches in it are left out.\n"
				   "  If the runtime writes a jitdump, add the code with 'perf inject --jit'.\n",
				   mapping->pid, address);
		images->warned_anonymous = true;
		return false;
	}

	file = mapping_file(images, machine, mapping);
	if (!file)
		return false;
	if (cs_file__state(file, aarch64) == CS_FILE_USABLE &&
	    find_region(images, file, view->start, view->last,
			mapping->file_offset + (view->start - mapping->start), address, region))
		return true;

	/* A file that is too short is not the one that ran. */
	if (!images->err)
		cs_file__warn(file, mapping->name, cs_file__state(file, aarch64) == CS_FILE_USABLE ?
			  CS_FILE_OTHER_BUILD : cs_file__state(file, aarch64), USER_REMEDY);
	return false;
}

/* Loading symbols is what finds the kernel's code, and it can replace the maps. */
static struct map *load_kernel_map(struct machine *machine, u64 address)
{
	struct map *map = maps__find(machine__kernel_maps(machine), address);

	if (!map || dso__loaded(map__dso(map)))
		return map;
	map__load(map);
	map__put(map);
	return maps__find(machine__kernel_maps(machine), address);
}

bool cs_images__kernel(struct cs_images *images, struct machine *machine, u64 address,
		       bool aarch64, struct etm_region *region)
{
	struct map *map = machine ? load_kernel_map(machine, address) : NULL;
	struct dso *dso = map ? map__dso(map) : NULL;
	struct cs_file *file = dso ? find_file(images, machine, dso, cs_file__open_kernel) : NULL;
	enum cs_file_state state = file ? cs_file__state(file, aarch64) : CS_FILE_MISSING;
	bool found = false;

	/* perf takes no symbols from a file of another build, but would read it. */
	if (state == CS_FILE_USABLE && !dso__has_symbols(dso) && !dso__is_kcore(dso))
		state = CS_FILE_OTHER_BUILD;

	if (state == CS_FILE_USABLE) {
		found = find_region(images, file, map__start(map), map__end(map) - 1,
				    map__map_ip(map, map__start(map)), address, region);
	} else if (file && dso__is_kmod(dso)) {
		cs_file__warn(file, dso__long_name(dso), state, KERNEL_REMEDY);
	} else if (!images->warned_kernel) {
		images->warned_kernel = true;
		pr_warning(CS_PREFIX "The kernel's code at %#" PRIx64 " %s. Branches in it are left out.\n"
			   KERNEL_REMEDY, address, cs_file_state__fault(state));
	}
	map__put(map);
	return found;
}
