# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Patches as commits and back, for the scripts that let git move them.

# description PATCH: all that comes before its diff.
description() {
	sed '/^diff --git /,$d' "$TOP/patches/$1"
}

# field NAME PATCH: the values of the lines like "NAME: value" below its "---".
field() {
	sed -n "/^diff --git /q; /^---\$/,\$s/^$1: *//p" "$TOP/patches/$2"
}

# Index lines change with every edit to a file; without them patches stay still.
without_index_lines() {
	sed '/^index /d'
}

# enter_new_repository FOLDER NAME EMAIL
enter_new_repository() {
	git init -q -b main --template= "$1"
	cd "$1" || exit
	git config user.name "$2"
	git config user.email "$3"
}

# The user's hooks, signing keys and diff settings have no business in such a repository.
ignore_git_settings() {
	export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
}

# commit_all COMMIT-OPTION...
commit_all() {
	git add --all --force
	git commit -q "$@"
}
