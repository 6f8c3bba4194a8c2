// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "binaries.h"
#include "formats.h"

/* The address that llvm-profgen gives to all code in other binaries. */
#define LLVM_OUTSIDE	1

static u64 address(const struct cs_binary *binary, u64 offset, u64 outside)
{
	return offset == CS_OUTSIDE ? outside : cs_binary__address(binary, offset);
}

/* BOLT takes the addresses that the file was linked for. */
void cs_format__bolt(FILE *out, const struct cs_binary *binary)
{
	etm_array__for_each(&binary->branches.list, pair)
		fprintf(out, "B %" PRIx64 " %" PRIx64 " %" PRIu64 " 0\n",
			address(binary, pair->first, 0), address(binary, pair->last, 0), pair->count);
	etm_array__for_each(&binary->ranges.list, pair)
		fprintf(out, "F %" PRIx64 " %" PRIx64 " %" PRIu64 "\n",
			address(binary, pair->first, 0), address(binary, pair->last, 0), pair->count);
}

static void print_pair(FILE *out, u64 first, const char *joint, u64 last, u64 count)
{
	fprintf(out, "%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n", first, joint, last, count);
}

/* llvm-profgen counts from the page in which the first executable segment starts. */
static void print_llvm(FILE *out, const struct cs_binary *binary, const struct cs_pairs *pairs,
		       const char *joint)
{
	u64 base = round_down(binary->segments.at[0].start, (u64)SZ_4K);

	fprintf(out, "%zu\n", pairs->list.nr);
	etm_array__for_each(&pairs->list, pair)
		print_pair(out, address(binary, pair->first, LLVM_OUTSIDE) - base, joint,
			   address(binary, pair->last, LLVM_OUTSIDE) - base, pair->count);
}

void cs_format__llvm(FILE *out, const struct cs_binary *binary)
{
	print_llvm(out, binary, &binary->ranges, "-");
	print_llvm(out, binary, &binary->branches, "->");
}

/* AutoFDO takes offsets in the file, and has no use for the branches that come into it. */
void cs_format__autofdo(FILE *out, const struct cs_binary *binary)
{
	const struct cs_pair *branches = binary->branches.list.at;
	size_t nr = etm_bisect(i, 0, binary->branches.list.nr, branches[i].first != CS_OUTSIDE);
	char text[PATH_MAX];

	fprintf(out, "%zu\n", binary->ranges.list.nr);
	etm_array__for_each(&binary->ranges.list, pair)
		print_pair(out, pair->first, "-", pair->last, pair->count);

	/* The section in between is for samples of single addresses. */
	fprintf(out, "0\n%zu\n", nr);
	for (size_t i = 0; i < nr; i++)
		print_pair(out, branches[i].first, "->",
			   branches[i].last == CS_OUTSIDE ? 0 : branches[i].last, branches[i].count);

	if (build_id__is_defined(&binary->file->id)) {
		struct build_id padded = { .size = BUILD_ID_SIZE };

		/* simpleperf, whose format this is, gives every ID the full length. */
		memcpy(padded.data, binary->file->id.data, binary->file->id.size);
		build_id__snprintf(&padded, text, sizeof(text));
		fprintf(out, "// build_id: 0x%s\n", text);
	}
	fprintf(out, "// %s\n\n", cs_printable(text, sizeof(text), binary->name));
}
