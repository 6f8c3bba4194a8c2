# SPDX-License-Identifier: GPL-2.0

.PHONY: lint

# perf builds with -Werror, so the build is the type check of the C source.
lint: all ## check style and types of the project's own files
	@scripts/lint.sh
