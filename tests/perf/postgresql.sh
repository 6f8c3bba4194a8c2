#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# export-to-postgresql.py stores each branch of a simulated recording. It is
# apart from the other scripts' test since it needs a server, which is started
# here on a socket in the test's folder.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

# perf takes the modules of the first python3 in PATH, and Qt's come with the system's.
PATH=$BUILD:$(getconf PATH):$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1):$PATH
export PERF_EXEC_PATH=$BUILD/linux/tools/perf PYTHONDONTWRITEBYTECODE=1 CS_REQUIRE_TOOLS=1

# shellcheck source=tools/perf/tests/shell/coresight/lib/sim.sh
. "$TOP/tools/perf/tests/shell/coresight/lib/sim.sh"

cs_need initdb pg_ctl psql
unset "${!PG@}"
export PGHOST=$PWD/pg PGUSER=perf
mkdir pg

# The server refuses to run as root.
as_owner=()
if [ "$EUID" -eq 0 ]; then
	chmod go+x .
	chown nobody pg
	as_owner=(setpriv --reuid nobody --regid nogroup --clear-groups)
fi
"${as_owner[@]}" initdb -D pg/data -U perf -A trust -E UTF8 --no-locale --no-sync >/dev/null
trap '"${as_owner[@]}" pg_ctl stop -s -D pg/data -m immediate; rm -rf "$CS_TMP"' EXIT
"${as_owner[@]}" pg_ctl start -s -D pg/data -l pg/log -o "-F -h '' -k '$PGHOST'"

cs_record a --threads 2 --instructions 2e4 mix
cs_perf script a --itrace=b -s "$PERF_EXEC_PATH/scripts/python/export-to-postgresql.py" \
	trace branches calls >/dev/null

cs_perf script a --itrace=b -F event,ip,addr | awk '/branches/ { print $2, $4 }' >expected
psql -XAt -F ' ' -d trace \
	-c "SELECT ip_hex, to_ip_hex FROM samples_view WHERE event LIKE 'branches%' ORDER BY id" |
	diff expected -
calls=$(psql -XAt -d trace -c 'SELECT COUNT(*) FROM calls')
((calls > 100)) || cs_fail "only $calls calls"
echo "PostgreSQL has all $(wc -l <expected) branches, and $calls calls"
