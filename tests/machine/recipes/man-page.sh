# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Each "perf record" command in the man page, as it is written there.

guest_packages sqlite3

man_page_commands() {
	sed -n '/^  perf record/{ :more; /\\$/{ N; s/ *\\\n */ /; b more }; s/^  //p }' \
		"$TOP/tools/perf/Documentation/perf-cs-etm.txt"
}

SQL="sqlite3 :memory: 'with recursive c(x) as (select 1 union all select x + 1 from c limit 8000)
	select count(distinct x * x % 977) from c'"

man_page_recipe() {
	local name workload=$SQL before='' settings=()

	case $1 in
	*--per-thread*) name=per-thread ;;
	*' -a '*)
		# An ETR holds about 100 of these samples, and a fitted clock can miss two together.
		name=system-wide before='(sleep 0.5; work threads 500 & work pingpong) &'
		settings=(etr:score='--whole 95' etr:may_say='fit more than one place')
		;;
	*'cs_etm// '*) name=kernel workload='work faults 500' settings=(score=--kernel) ;;
	*' -S'*) name=snapshot settings=(score=--lossy) ;;
	*autofdo*)
		# On the second board, nearly every window closes during the sample's interrupt.
		name=strobed
		settings=(trbe:score='--whole 50 --lit 3' etr:score='--whole 0'
			  etr:may_say='No sample got a history from the strobed trace')
		;;
	*aux-action*) name=pause workload='work spin 10000' ;;
	*--aux-sample*)
		# The unpatched driver cannot do this.
		name=aux-sample before='!'
		settings=(check=true 'says=cannot put trace in samples' 'says=aux-action, instead'
			  kernels='debian base')
		;;
	*) name=continuous settings=(kallsyms=all) ;;
	esac
	while [ -n "${RECIPE[$name.topic]:-}" ]; do
		name+=-too
	done
	recipe "$name" "$before ${1/.\/workload/"$workload"}" "${ON_BOTH_BOARDS[@]}" "${settings[@]}"
}

while read -r command; do
	man_page_recipe "$command"
done < <(man_page_commands)
