# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The check of which folder may include which.

ENGINE=util/cs-etm-engine
DECODER=util/etm-decoder

# includes FILE HEADER: checks a FILE, below tools/perf, that has only that include.
includes() {
	install -D /dev/null "tools/perf/${1%/*}/own.h"
	echo "#include $2" >"tools/perf/$1"
	"$TOP/scripts/lint/includes.py" "tools/perf/$1"
}

forbidden() {
	refuses "$1:1: may not include" includes "$@"
}

test_each_folder_of_the_engine_has_its_own_reach() {
	local folder reach other

	while read -r folder reach; do
		includes "$ENGINE/$folder/a.c" '"own.h"'
		includes "$ENGINE/$folder/a.c" '"util/debug.h"'
		includes "$ENGINE/$folder/a.c" "\"$ENGINE/reason.h\""
		includes "$ENGINE/$folder/a.c" "\"$DECODER/path.h\""
		forbidden "$ENGINE/$folder/a.c" "\"$DECODER/flow.h\""
		forbidden "$ENGINE/$folder/a.c" "\"$ENGINE/engine.h\""
		for other in recording load code decode history output; do
			if [[ " $folder $reach " == *" $other "* ]]; then
				includes "$ENGINE/$folder/a.c" "\"$ENGINE/$other/b.h\""
			else
				forbidden "$ENGINE/$folder/a.c" "\"$ENGINE/$other/b.h\""
			fi
		done
	done <<-END
		recording
		load recording
		code recording
		decode code recording
		history decode recording
		output history decode code recording
	END
}

test_no_spelling_gets_round_a_rule() {
	forbidden $ENGINE/code/a.c '"../load/b.h"'
	forbidden $ENGINE/code/a.c '"cs-etm-engine/load/b.h"'
	forbidden $ENGINE/code/a.c "<$ENGINE/load/b.h>"
	forbidden $ENGINE/new/a.c "\"$ENGINE/load/b.h\""
}

test_the_decoder_knows_nothing_of_perf() {
	includes $DECODER/a.c '"own.h"'
	includes $DECODER/a.c '<linux/types.h>'
	forbidden $DECODER/a.c '"debug.h"'
	forbidden $DECODER/a.c '<util/debug.h>'
	forbidden $DECODER/a.c "\"$ENGINE/reason.h\""
}

test_cs_etm_sees_only_the_hooks() {
	includes util/cs-etm.c '"cs-etm-engine/engine.h"'
	forbidden util/cs-etm.c '"cs-etm-engine/reason.h"'
	forbidden util/cs-etm.c '"etm-decoder/packet.h"'
}
