// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's way in to the target that TARGET names. Not part of perf. */
#include <stdlib.h>

#include "tests/etm/targets.h"

/* OpenCSD 1.3.3 leaks a little for each decode tree. It is the only C++ here. */
const char *__lsan_default_suppressions(void)
{
	return "leak:operator new";
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	if (!TARGET(bytes, size))
		abort();
	return 0;
}
