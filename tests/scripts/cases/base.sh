# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Getting the base.

test_a_tree_is_used_and_left_alone() {
	assembled_project
	is_assembled
	make distclean
	tar -C .. -df ../linux.tar.gz
	same 3 "$(find ../linux -type f | wc -l)"
}

test_a_tarball_is_used_and_remembered() {
	make_project
	make tree LINUX=../linux.tar.gz
	rm ../linux.tar.gz
	make clean
	make tree
	is_assembled
}

test_bad_bases_are_refused() {
	make_project
	make_linux ../old 2
	refuses "is not Linux 7.3.x, but 7.2" make tree LINUX=../old
	refuses "is not Linux 7.3.x" make tree LINUX=../old/tools
	refuses "is not a tree, a tarball or a URL" make tree LINUX=../missing
	refuses "Nothing would verify" make tree LINUX="file://$PWD/../linux.tar.gz"
	refuses "does not have the checksum" make tree LINUX=../linux.tar.gz \
		LINUX_SHA256="$(sha256sum </dev/null | cut -d' ' -f1)"
	[ ! -e build/linux ]
	make tree LINUX=../linux
	is_assembled
}

test_a_download_is_cached_until_it_is_damaged() {
	local from

	make_project
	from=(LINUX="file://$PWD/../linux.tar.gz"
	      LINUX_SHA256="$(sha256sum <../linux.tar.gz | cut -d' ' -f1)")
	make tree "${from[@]}"

	make distclean
	mv ../linux.tar.gz ../away
	make tree "${from[@]}"
	is_assembled

	make distclean
	truncate -s 100 ../cache/*/*.tar.gz
	refuses "Cannot download" make tree "${from[@]}"
	mv ../away ../linux.tar.gz
	make tree "${from[@]}"
	is_assembled
}
