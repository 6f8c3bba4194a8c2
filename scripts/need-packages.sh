#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# need-packages.sh PACKAGE...
#
# Install the Debian packages that are missing, or name them if that fails.
# On other distributions the names mean nothing, and nothing is done.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[ -e /etc/debian_version ] || exit 0

# A native compiler provides the name of the cross compiler for its own architecture.
installed=$(dpkg-query -W \
	-f '${db:Status-Status} ${Package} ${Package}:${Architecture} ${Provides}\n' |
	grep '^installed ' | tr ',\n' ' ')
missing=()
for package; do
	[[ "$installed" == *" $package "* ]] || missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
[ "$EUID" -eq 0 ] || apt=(sudo "${apt[@]}")

say INSTALL "${missing[*]}"
# One unreachable third-party source must not stop the install.
"${apt[@]}" update || true
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null ||
	die "Cannot install the missing packages. As root, run:" \
	    "  apt-get install ${missing[*]}"
