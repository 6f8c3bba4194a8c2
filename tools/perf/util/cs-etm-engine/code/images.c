// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "util/cs-etm-engine/reason.h"
#include "util/cs-etm-engine/recording/workers.h"
#include "util/debug.h"
#include "images.h"

struct cs_image {
	struct etm_image image;
	struct cs_images *images;
	struct cs_file *file;
	u64 offset;
	bool explained;		/* the user has been told why parts cannot be read */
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
	INIT_LIST_HEAD(&images->files);
	hashmap__init(&images->images, hash_image, equal_images, NULL);
}

void cs_images__exit(struct cs_images *images)
{
	struct hashmap_entry *entry;
	struct cs_file *file, *next;
	size_t bucket;

	hashmap__for_each_entry(&images->images, entry, bucket) {
		struct cs_image *image = entry->pvalue;

		etm_image__exit(&image->image);
		free(image);
	}
	list_for_each_entry_safe(file, next, &images->files, node) {
		cs_file__exit(file);
		free(file);
	}
	hashmap__clear(&images->images);
	etm_array__free(&images->said);
}

struct cs_file *cs_images__new_file(struct cs_images *images, const struct build_id *id)
{
	struct cs_file *file = zalloc(sizeof(*file));

	if (!file) {
		images->err = -ENOMEM;
		return NULL;
	}
	if (id)
		build_id__init(&file->id, id->data, id->size);
	list_add(&file->node, &images->files);
	return file;
}

bool cs_images__first_time(struct cs_images *images, const char *text)
{
	etm_array__for_each(&images->said, said) {
		if (*said == text)
			return false;
	}
	if (!images->quiet && etm_array__add(&images->said, text))
		images->err = -ENOMEM;
	return !images->quiet;
}

static size_t read_image(struct etm_image *decoder_image, size_t offset, void *buf, size_t size)
{
	struct cs_image *image = container_of(decoder_image, struct cs_image, image);
	const char *text = image->file->sites_text;

	size = cs_file__read(image->file, image->offset + offset, buf, size);
	if (size || !text || __atomic_load_n(&image->explained, __ATOMIC_RELAXED) ||
	    cs_job__give_up())
		return size;

	if (cs_images__first_time(image->images, text))
		pr_warning(CS_PREFIX "%s", text);
	__atomic_store_n(&image->explained, !image->images->quiet, __ATOMIC_RELAXED);
	return 0;
}

bool cs_images__region(struct cs_images *images, struct cs_file *file, struct cs_section section,
		       u64 address, struct etm_region *region)
{
	u64 skip = round_down(address - section.start, (u64)ETM_IMAGE_MAX_SIZE);
	struct cs_image key = { .images = images, .file = file, .offset = section.offset + skip };
	struct cs_image *image;

	if (section.offset >= file->size || address - section.start >= file->size - section.offset)
		return false;

	key.image.read = read_image;
	key.image.unlinked = file->unlinked;
	key.image.size = min_t(u64, section.last - section.start - skip, ETM_IMAGE_MAX_SIZE - 1) + 1;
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
	region->start = section.start + skip;
	region->image = &image->image;
	return true;
}

struct cs_file *cs_images__file_of(const struct etm_region *region)
{
	return container_of(region->image, struct cs_image, image)->file;
}
