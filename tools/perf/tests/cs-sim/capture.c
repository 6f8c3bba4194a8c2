// SPDX-License-Identifier: GPL-2.0
/*
 * Turns qemu-user's log into a program. The log names each piece of code that
 * qemu translates or runs, the registers, and the system calls that map files. The
 * pieces end at branches but also elsewhere, so they are joined up into blocks.
 */
#include <search.h>
#include <sys/wait.h>
#include <unistd.h>
#include "program.h"

#define MAX_FDS 1024

/* What is known about the code at an address, for as long as its file is mapped. */
struct site {
	u64 address;
	size_t image;
	u32 piece_insns;
	u32 block;	/* its index plus 1 */
};

struct capture {
	VEC(struct image) images;
	const char *root;
	struct program *program;
	void *sites;
	u64 start_code;
	char *open_files[MAX_FDS];
	char *unfinished_call;
	struct site *translating;
	struct site *entered;	/* qemu may yet say that it did not run this */
	u64 stack_pointer;	/* as that was entered */
	u32 insns_left;		/* of the last block */

	VEC(u64) stack_pointers;	/* for each step */
};

static void add_image(struct capture *c, struct image image)
{
	image.map.step = c->program->steps.nr;
	*vec_push(&c->images) = image;
	*vec_push(&c->program->mappings) = image.map;
}

/* qemu maps the program and its interpreter itself; the latter runs first. */
static void add_first_images(struct capture *c, const char *name, u64 first_address)
{
	struct image image = image__read(c->root, name);
	const char *interpreter = image__interpreter(&image);

	image.map.start += c->start_code - image__code_start(&image);
	add_image(c, image);
	if (interpreter) {
		image = image__read(c->root, interpreter);
		image.map.start += first_address - image__entry(&image);
		add_image(c, image);
	}
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (int)a->image - (int)b->image;
}

static struct site *find_site(struct capture *c, u64 address)
{
	struct site key = { .address = address, .image = c->images.nr }, **found;
	size_t count;

	do {
		if (!key.image--)
			die("the program ran code at %#" PRIx64 ", which is in no file", address);
	} while (!image__code(&c->images.at[key.image], address, &count));

	found = tsearch(&key, &c->sites, compare_sites);
	if (*found == &key)
		*found = memcpy(xzalloc(sizeof(key)), &key, sizeof(key));
	return *found;
}

static void finish_piece(struct capture *c)
{
	struct program *program = c->program;
	struct site *site = c->entered;

	if (!site)
		return;
	c->entered = NULL;
	if (!c->insns_left) {
		if (!site->block) {
			size_t count;
			const u32 *code = image__code(&c->images.at[site->image],
						      site->address, &count);

			*vec_push(&program->blocks) = a64__block(site->address, code, count);
			site->block = program->blocks.nr;
		}
		vec_push(&program->steps, site->block - 1);
		vec_push(&c->stack_pointers, c->stack_pointer);
		c->insns_left = program->blocks.at[site->block - 1].insns;
	}
	if (site->address + c->insns_left * INSN_SIZE !=
	    block__end(program__block(program, program->steps.nr - 1)) ||
	    !site->piece_insns || site->piece_insns > c->insns_left)
		die("cannot follow the program at %#" PRIx64 ": did it fault or fork?",
		    site->address);
	c->insns_left -= site->piece_insns;
}

static void finish_call(struct capture *c, const char *result)
{
	u64 value = strtoull(result, NULL, 0), size, offset;
	char name[256], protection[64];
	unsigned int fd;

	if (sscanf(c->unfinished_call, "%*d openat(%*[^,],\"%255[^\"]", name) == 1) {
		if (value < MAX_FDS)
			c->open_files[value] = strdup(name);
	} else if (sscanf(c->unfinished_call, "%*d mmap(%*[^,],%" SCNu64 ",%63[^,],%*[^,],%u,%" SCNi64,
			  &size, protection, &fd, (int64_t *)&offset) == 4 &&
		   strstr(protection, "PROT_EXEC") && fd < MAX_FDS && c->open_files[fd]) {
		struct image image = image__read(c->root, c->open_files[fd]);

		image.map.start = value;
		image.map.size = roundup(size, PAGE_BYTES);
		image.map.offset = offset;
		add_image(c, image);
	}
	free(c->unfinished_call);
	c->unfinished_call = NULL;
}

static void read_line(struct capture *c, const char *name, const char *line)
{
	const char *result;

	if (!strncmp(line, "Trace 0:", 8)) {
		finish_piece(c);
		c->entered = find_site(c, strtoull(strchr(line, '/') + 1, NULL, 16));
	} else if (!strncmp(line, "X29=", 4)) {
		c->stack_pointer = strtoull(strrchr(line, '=') + 1, NULL, 16);
	} else if (line[0] == 'X') {
		/* The other registers are most of the log. */
		return;
	} else if (!strncmp(line, "Stopped execution", 17)) {
		c->entered = NULL;
	} else if (!strncmp(line, "start_code", 10)) {
		c->start_code = strtoull(line + 10, NULL, 16);
	} else if (!strncmp(line, "IN:", 3)) {
		finish_piece(c);
		c->translating = NULL;
	} else if (!strncmp(line, "0x", 2)) {
		u64 address = strtoull(line, NULL, 16);

		if (!c->images.nr)
			add_first_images(c, name, address);
		if (!c->translating) {
			c->translating = find_site(c, address);
			c->translating->piece_insns = 0;
		}
		/* A qemu with no disassembler prints one address, then lines of hex. */
		if (line[strcspn(line, ":") + 3] != '\n')
			c->translating->piece_insns++;
	} else if (!strncmp(line, "OBJD-T: ", 8)) {
		c->translating->piece_insns += strcspn(line + 8, "\n") / (2 * INSN_SIZE);
	} else if (strstr(line, " openat(") || strstr(line, " mmap(")) {
		finish_piece(c);
		c->unfinished_call = strdup(line);
	}

	/* A dump of the page layout can come between a call and its result. */
	result = c->unfinished_call ? strstr(line, " = ") : NULL;
	if (result)
		finish_call(c, result + 3);
}

static pid_t start_qemu(const char *root, char **argv, int log_fd)
{
	char log[32];
	const char * const options[] = {
		"qemu-aarch64", "-L", ".", "-seed", "1", "-0", argv[0],
		/* Otherwise a recent qemu leaves the program's addresses to the host's ASLR. */
		"-R", "0x8000000000",
		/* Otherwise it would find any arm64 libraries that the host has. */
		"-E", "LD_LIBRARY_PATH=/lib:/usr/lib",
		"-d", "in_asm,exec,cpu,nochain,page,strace", "-D", log, join(".", argv[0]), NULL
	};
	VEC(const char *) args = {};
	pid_t pid = fork();

	if (pid)
		return pid;
	if (chdir(root))
		err(1, "%s", root);
	snprintf(log, sizeof(log), "/dev/fd/%d", log_fd);
	for (const char * const *arg = options; *arg; arg++)
		vec_push(&args, *arg);
	do
		vec_push(&args, *++argv);
	while (*argv);
	/* The C library walks the environment, which would make each path different. */
	execvpe(args.at[0], (char **)args.at, (char *[]){ NULL });
	err(1, "%s", args.at[0]);
}

struct program *program__capture(const char *root, char **argv)
{
	struct capture c = { .root = root, .program = xzalloc(sizeof(*c.program)) };
	int ends[2], status;
	char *line = NULL;
	size_t room;
	FILE *log;

	if (pipe(ends) || start_qemu(root, argv, ends[1]) < 0)
		err(1, "cannot start qemu");
	close(ends[1]);
	log = fdopen(ends[0], "r");
	while (getline(&line, &room, log) > 0)
		read_line(&c, argv[0], line);
	finish_piece(&c);
	if (wait(&status) < 0 || status || !c.program->steps.nr)
		die("%s failed under qemu", argv[0]);
	program__find_callers(c.program, c.stack_pointers.at);
	return c.program;
}
