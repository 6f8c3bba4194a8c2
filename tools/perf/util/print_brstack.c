// SPDX-License-Identifier: GPL-2.0
#include "print_brstack.h"

#include <linux/compiler.h>
#include <linux/hash.h>
#include <linux/kernel.h>

#include "branch.h"
#include "print_field.h"

/* The names of a type and of a speculation outcome are cut to this length. */
#define NAME_MAX_LEN	32
#define FLAGS_MAX_LEN	(sizeof("/MN/X/A/65535/// ") + 2 * NAME_MAX_LEN)
#define ENTRY_MAX_LEN	(sizeof(" 0x/0x") + 2 * PUT_HEX_MAX + FLAGS_MAX_LEN)

#define MIN_KNOWN	256
#define KNOWN_BITS	13

/* The text of an entry that was printed lately. Stacks repeat the same few branches. */
struct known_entry {
	struct branch_entry entry;
	char text[64];
	size_t len;
};

static struct known_entry table[1 << KNOWN_BITS];

static char *put_name(char *p, const char *name)
{
	for (int i = 0; i < NAME_MAX_LEN && name[i]; i++)
		*p++ = name[i];

	return p;
}

static char *put_flags(char *p, struct branch_entry *entry)
{
	struct branch_flags flags = entry->flags;

	*p++ = '/';
	if (flags.predicted)
		*p++ = 'P';
	else
		*p++ = flags.mispred || flags.not_taken ? 'M' : '-';
	if (flags.not_taken)
		*p++ = 'N';
	*p++ = '/';
	*p++ = flags.in_tx ? 'X' : '-';
	*p++ = '/';
	*p++ = flags.abort ? 'A' : '-';
	*p++ = '/';
	if (flags.cycles)
		p = put_dec(p, 0, flags.cycles);
	else
		*p++ = '0';
	*p++ = '/';
	/* An extended type can be newer than this perf, and have no name. */
	p = put_name(p, get_branch_type(entry) ?: "(null)");
	*p++ = '/';
	if (flags.spec)
		p = put_name(p, branch_spec_desc(flags.spec));
	else
		*p++ = '-';
	*p++ = ' ';

	return p;
}

int branch_entry__fprintf_flags(struct branch_entry *entry, FILE *fp)
{
	char buf[FLAGS_MAX_LEN];

	return fwrite(buf, 1, put_flags(buf, entry) - buf, fp);
}

static noinline char *put_new_entry(char *p, struct branch_entry *entry, struct known_entry *known)
{
	char *end;

	end = put_hex(mempcpy(p, " 0x", 3), entry->from);
	end = put_hex(mempcpy(end, "/0x", 3), entry->to);
	end = put_flags(end, entry);

	known->entry = *entry;
	known->len = end <= p + sizeof(known->text) ? end - p : 0;
	memcpy(known->text, p, sizeof(known->text));
	return end;
}

/* How much of the table to use for @more entries. A short listing is not worth its page faults. */
static size_t known_size(u64 more)
{
	static size_t size;
	static u64 total;

	total += more;
	if (size < ARRAY_SIZE(table) && size <= total / 64) {
		size = size * 2 ?: MIN_KNOWN;
		memset(table, 0, size * sizeof(*table));
	}
	return size;
}

static char *put_entry(char *p, struct branch_entry *entry, size_t size)
{
	u32 hash = hash_64(entry->from + (entry->to << 16), KNOWN_BITS);
	struct known_entry *known = &table[hash & (size - 1)];

	if (!known->len || known->entry.from != entry->from || known->entry.to != entry->to ||
	    known->entry.flags.value != entry->flags.value)
		return put_new_entry(p, entry, known);

	memcpy(p, known->text, sizeof(known->text));
	return p + known->len;
}

int branch_entries__fprintf(struct branch_entry *entries, u64 nr, FILE *fp)
{
	char buf[4096], *p = buf;
	size_t size = known_size(nr);
	int printed = 0;

	for (u64 i = 0; i < nr; i++) {
		if (p > buf + sizeof(buf) - ENTRY_MAX_LEN) {
			printed += fwrite(buf, 1, p - buf, fp);
			p = buf;
		}
		p = put_entry(p, &entries[i], size);
	}

	return printed + fwrite(buf, 1, p - buf, fp);
}
