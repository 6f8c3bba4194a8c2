# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The walk-throughs of docs/pgo.md. The guest runs "perf record", and the host
# the commands before and after it. Each profile must have the true counts.

pgo_setup() {
	# shellcheck source=tests/consumers/walk-through.sh
	. "$TOP/tests/consumers/walk-through.sh"
	APP_FLAGS=(-DROUNDS=30000)
	COUNTS_FLAGS=(--from-machine true-stacks.json)
}

# pgo_build NAME HEADING
pgo_build() {
	pgo_setup
	mkdir -p "out/$1"
	cd "out/$1" || exit
	cp "$TOP/tests/consumers/app.c" .
	# QEMU's PMU does not count branches.
	commands_under "$2" | sed s/br_retired/cycles/g >commands
	eval "$(sed '/^perf record/,$d' commands)"
}

# pgo_check CHECK...
pgo_check() {
	pgo_setup
	# perf2bolt takes perf from PATH.
	mkdir bin
	ln -s "$PERF" bin/perf
	PATH=$PWD/bin:$PATH
	# shellcheck disable=SC2317 # the page's commands call it
	perf() { decode "$@"; }

	score --save true-stacks.json
	# The tools know the program by its name, and would see through a link.
	cp --remove-destination "$(realpath app)" app
	rm log
	eval "$(sed '1,/^perf record/d' commands)" 2>&1 | tee log
	[ "$(qemu-aarch64 -L symfs app.opt)" = "$(<output)" ]
	"$@"
}

# The pre-inliner keeps only the contexts that it would inline, which a few samples can change.
check_contexts() {
	llvm-profgen --binary app --perfscript app.txt --output whole.prof --csspgo-preinliner=0
	check_sample_profile context whole.prof
}

# pgo_recipe NAME HEADING CHECK
pgo_recipe() {
	recipe "$1" "abridge-kallsyms; eval \"\$(grep '^perf record' commands)\"" \
		stage="pgo_build $1 '$2'" check="pgo_check $3"
}

pgo_recipe pgo-flat "A flat profile" "check_sample_profile flat"
pgo_recipe pgo-context "A context-sensitive profile" check_contexts
pgo_recipe pgo-trace-context "Contexts without frame pointers" check_contexts
pgo_recipe pgo-bolt "Reordering a binary" check_bolt
pgo_recipe pgo-autofdo create_llvm_prof "check_sample_profile flat"
