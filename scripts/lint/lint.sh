#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# lint.sh [FILE | FOLDER...]
#
# Check the project's own files, committed or not, or only those named. Every
# checker runs, even after one has failed.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

"$TOP/scripts/need-packages.sh" perl shellcheck flake8 mypy
named=()
for path; do
	path=$(realpath -e --relative-to="$TOP" -- "$path")
	named+=("$path")
done
cd "$TOP"
all=$(git ls-files --cached --others --exclude-standard -- "${named[@]}" | sort -u)

# files NAME-PATTERN [INTERPRETER-PATTERN]
files() {
	local file first

	while read -r file; do
		[ -f "$file" ] || continue
		read -r first <"$file" || true
		if [[ $file =~ $1 || ($# -gt 1 && $first =~ ^#!.*$2$) ]]; then
			echo "$file"
		fi
	done <<<"$all"
}

# check NAME COMMAND...: runs COMMAND on the files named on standard input.
check() {
	say LINT "$1"
	xargs -r -d '\n' "${@:2}" || failed+=("$1")
}

shell_files() { files '\.sh$' 'sh'; }
python_files() { files '\.py$' 'python3'; }

failed=()
parallel=(-n 4 -P "$(nproc)")
# checkpatch would take a patch that git tracks for a source file.
checkpatch=(env GIT_DIR=/nonexistent perl "$BUILD/base/scripts/checkpatch.pl"
	    --no-tree --quiet --terse --no-summary --show-types)

check SPDX awk 'FNR == 1 { seen[FILENAME] = 0 }
	FNR <= 3 && /SPDX-License-Identifier: / { seen[FILENAME] = 1 }
	END { for (f in seen) if (!seen[f]) { print f ": no SPDX line"; bad = 1 }; exit bad }' \
	< <(files '\.([chS]|sh|py|mk)$|Makefile$' '.')
check "checkpatch on C" "${parallel[@]}" "${checkpatch[@]}" --file < <(files '\.[ch]$')
check "checkpatch on patches" "${parallel[@]}" "${checkpatch[@]}" --no-signoff \
	--ignore NOT_UNIFIED_DIFF < <(files '^patches/.*\.patch$')
check shellcheck "${parallel[@]}" shellcheck --external-sources --source-path=SCRIPTDIR \
	< <(shell_files)
check flake8 flake8 --max-line-length=100 < <(python_files)
# Tests need no annotations.
check mypy mypy --strict --scripts-are-modules --no-error-summary --cache-dir="$BUILD/mypy" \
	< <(python_files | grep -v '^tests/')
# cs-etm.c is upstream's, so only the assembled tree has it.
check includes scripts/lint/includes.py < <(files '^tools/perf/util/.*\.[ch]$'
	[ $# -gt 0 ] || echo "$BUILD/linux/tools/perf/util/cs-etm.c")
say LINT "overlay claims"
scripts/tree/export.sh || failed+=("overlay claims")

[ ${#failed[@]} -eq 0 ] || die "Lint failed: $(printf '%s; ' "${failed[@]}" | sed 's/; $//')"
