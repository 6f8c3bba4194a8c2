# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Reads the recipes in recipes/*.sh. docs/machine.md says how to write one.

# The events of most recipes. The periods are short, so that short programs give many samples.
# shellcheck disable=SC2034 # used by the recipes
declare USER_TRACE='-e cs_etm//u -e cycles/period=10007/u' \
	DENSE_USER_TRACE='-e cs_etm//u -e cycles/period=1009/u' \
	FULL_TRACE='-e cs_etm// -e cycles/period=10007/'

# perf reads the kernel's symbols several times, which is quicker from a copy.
# shellcheck disable=SC2034
COPY_KALLSYMS='cat /proc/kallsyms >/tmp/kallsyms; mount --bind /tmp/kallsyms /proc/kallsyms'

# The driver keeps a strobe's counters for the next recording. With no preset, that one
# would wait up to 50 million cycles for its first window.
# shellcheck disable=SC2034
RESET_STROBE='echo 1 | tee /sys/bus/coresight/devices/et[em]*/reset >/dev/null'

# An ETR keeps only the end of a long time slice, and the unpatched driver loses trace when
# CPUs share it.
# shellcheck disable=SC2034
ON_BOTH_BOARDS=(boards='trbe etr' etr:score=--lossy etr:may_say='AUX data lost')

RECIPE_KEYS=(boards kernels boot stage kallsyms score check says may_say warns slow)
RECIPE_NAMES=()
RECIPE_PACKAGES=()
RECIPE_MODULES=()
# Indexed by NAME.KEY. A key that is given again adds a line.
declare -A RECIPE

# recipe NAME COMMANDS [KEY=VALUE...]
recipe() {
	local name=$1 setting key

	[[ $name =~ ^[a-z0-9-]+$ ]] || die "$topic: \"$name\" is no name for a recipe."
	[ -z "${RECIPE[$name.topic]:-}" ] || die "$topic: there is already a recipe $name."
	RECIPE_NAMES+=("$name")
	RECIPE[$name.topic]=$topic
	RECIPE[$name.commands]=$2
	for setting in "${@:3}"; do
		key=${setting%%=*}
		[[ " ${RECIPE_KEYS[*]} " == *" ${key#*:} "* ]] ||
			die "$topic: the recipe $name has the unknown setting $setting."
		RECIPE[$name.$key]+=${RECIPE[$name.$key]:+$'\n'}${setting#*=}
	done
}

# setting BOARD/NAME KEY: prints its lines, then those that are for that board alone.
setting() {
	printf '%s\n' "${RECIPE[${1#*/}.$2]:-}" "${RECIPE[${1#*/}.${1%/*}:$2]:-}" | sed '/^$/d'
}

guest_packages() {
	RECIPE_PACKAGES+=("$@")
}

guest_modules() {
	RECIPE_MODULES+=("$@")
}

for topic in "$MACHINE"/recipes/*.sh; do
	topic=$(basename "$topic" .sh)
	# shellcheck source=/dev/null
	. "$MACHINE/recipes/$topic.sh"
done
