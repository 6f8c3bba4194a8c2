// SPDX-License-Identifier: GPL-2.0
#include "program.h"

#define MAGIC		0x32706d69736d7465ULL
#define PLACE_BITS	20

struct file_header {
	u64 magic, blocks, steps, callers, mappings;
	struct span loop, handler;
};

static u64 mix(u64 hash, u64 value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 29;
}

/* The longest span between two visits to one place: a block and its callers. */
static struct span find_loop(const struct program *program)
{
	struct { u64 hash, step; } *places = xzalloc(sizeof(*places) << PLACE_BITS), *place;
	u64 settled = program->mappings.at[program->mappings.nr - 1].step;
	struct span best = {};

	for (u64 step = 0; step < program->steps.nr; step++) {
		const struct block *block = program__block(program, step);
		u64 hash = mix(mix(1, program->stacks.at[step]), block->start);

		place = &places[hash >> (64 - PLACE_BITS)];
		if (step > settled && !place->hash)
			*place = (typeof(*place)){ hash, step };
		if (place->hash == hash && step - place->step > best.end - best.first)
			best = (struct span){ place->step, step };
	}
	return best;
}

/* Both ends of a handler are system calls that do not return to their caller. */
static struct span find_handler(const struct program *program)
{
	u64 first = 0;

	for (u64 step = 1; step < program->steps.nr; step++) {
		const struct block *before = program__block(program, step - 1);

		if (before->flow != FLOW_SVC ||
		    block__end(before) == program__block(program, step)->start)
			continue;
		if (first)
			return (struct span){ first, step };
		first = step;
	}
	return (struct span){};
}

#define write_vec(file, v) fwrite((v)->at, sizeof(*(v)->at), (v)->nr, file)

void program__save(struct program *program, const char *name)
{
	struct file_header header = {
		MAGIC, program->blocks.nr, program->steps.nr, program->callers.nr,
		program->mappings.nr, find_loop(program), find_handler(program),
	};
	FILE *file = xfopen(name, "w");

	fwrite(&header, sizeof(header), 1, file);
	write_vec(file, &program->blocks);
	write_vec(file, &program->steps);
	write_vec(file, &program->callers);
	write_vec(file, &program->stacks);
	write_vec(file, &program->mappings);
	xfclose(file);
}

#define read_vec(file, v, count) \
	((v)->nr = fread(vec_reserve(v, count), sizeof(*(v)->at), count, file), (v)->nr == (count))

struct program *program__load(const char *name)
{
	struct program *program = xzalloc(sizeof(*program));
	FILE *file = xfopen(name, "r");
	struct file_header header;

	if (fread(&header, sizeof(header), 1, file) != 1 || header.magic != MAGIC ||
	    !read_vec(file, &program->blocks, header.blocks) ||
	    !read_vec(file, &program->steps, header.steps) ||
	    !read_vec(file, &program->callers, header.callers) ||
	    !read_vec(file, &program->stacks, header.steps) ||
	    !read_vec(file, &program->mappings, header.mappings))
		die("%s was not written by \"capture\"", name);
	xfclose(file);
	program->loop = header.loop;
	program->handler = header.handler;
	return program;
}

void program__mark_unreadable(struct program *program, const char *part)
{
	for (u64 step = 0; step < program->steps.nr; step++) {
		struct block *block = &program->blocks.at[program->steps.at[step]];

		/* A later mapping of the same address overrides an earlier one. */
		vec_for_each(map, &program->mappings) {
			if (map->step <= step && block->start - map->start < map->size)
				block->unreadable = strstr(map->name, part);
		}
	}
}
