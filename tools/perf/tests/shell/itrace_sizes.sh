#!/bin/bash
# perf --itrace names the limits of stack sizes
# SPDX-License-Identifier: GPL-2.0

# The options are parsed before the file is opened.
names_limit() {
	perf script -i /dev/null --itrace="$1" 2>&1 | grep -q 'size must be from 1 to 1024'
}

err=0
for letter in l L g G; do
	for size in 0 1025 2000 4294967297 18446744073709551617; do
		if ! names_limit "$letter$size"; then
			echo "FAILED: $letter$size is not refused with the limit"
			err=1
		fi
	done
	for size in '' 1 1024; do
		if names_limit "$letter$size"; then
			echo "FAILED: $letter$size is refused"
			err=1
		fi
	done
done
exit $err
