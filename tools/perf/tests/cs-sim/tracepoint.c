// SPDX-License-Identifier: GPL-2.0
#include "events.h"
#include "image.h"
#include "tracepoint.h"

#define FIELD(declaration, offset, size) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:0;\n"

static void put_name(struct bytes *to, const char *name)
{
	put(to, name, strlen(name) + 1);
}

static void put_file(struct bytes *to, const char *text)
{
	put_le(to, strlen(text), 8);
	put(to, text, strlen(text));
}

void put_tracing_data(struct bytes *to, const char *event)
{
	char *rest = strdup(event), *system = strsep(&rest, ":"), *name = strsep(&rest, ":");
	char format[1024];

	snprintf(format, sizeof(format), "name: %s\nID: %d\nformat:\n%s\n%s\nprint fmt: %s\n",
		 name, TRACEPOINT_ID,
		 FIELD("unsigned short common_type", 0, 2) FIELD("unsigned char common_flags", 2, 1)
		 FIELD("unsigned char common_preempt_count", 3, 1) FIELD("int common_pid", 4, 4),
		 FIELD("int nr", 8, 4), "\"NR %d\", REC->nr");

	put_name(to, "\027\010Dtracing0.6");
	/* Little-endian, and the sizes of a long and of a page. */
	put_u8(to, 0);
	put_u8(to, 8);
	put_le(to, PAGE_BYTES, 4);
	put_name(to, "header_page");
	put_file(to, FIELD("u64 timestamp", 0, 8) FIELD("local_t commit", 8, 8)
		 FIELD("int overwrite", 8, 1) FIELD("char data", 16, 4080));
	put_name(to, "header_event");
	put_file(to, "");
	/* None of ftrace's own formats, and one system of one event. */
	put_le(to, 0, 4);
	put_le(to, 1, 4);
	put_name(to, system);
	put_le(to, 1, 4);
	put_file(to, format);
	/* No symbols, printk formats or command lines. */
	put_fill(to, 0, 4 + 4 + 8);
}
