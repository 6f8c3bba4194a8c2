# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Falling back to the kernel's own tarball, from a server on loopback.

RELEASES=../mirror/v7.x

# A project on a machine whose apt has no packages, and a mirror that it trusts.
project_with_a_mirror() {
	local port

	make_project
	mkdir -p $RELEASES ../bin
	tar -C .. -cJf $RELEASES/linux-7.3.99.tar.xz linux
	echo other >$RELEASES/linux-7.3.9.tar.xz
	(cd $RELEASES && sha256sum linux-* >sha256sums.asc)

	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mirror \
		-addext subjectAltName=IP:127.0.0.1 -keyout ../key -out ../certificate
	read -r port < <(exec "$TOP/tests/scripts/serve.py" ../mirror ../certificate ../key 2>../log)
	# shellcheck disable=SC2064 # it is this server that must end
	trap "kill $!" EXIT
	export KERNEL_MIRROR=https://127.0.0.1:$port CURL_CA_BUNDLE=$PWD/../certificate no_proxy='*'

	install /dev/stdin ../bin/apt-get <<-'END'
		#!/bin/sh
		case $* in
		indextargets*) echo trixie file:///nonexistent ;;
		*download*) cp "$PACKAGE_FILE" . ;;
		esac
	END
	export PATH=$PWD/../bin:$PATH PACKAGE_FILE=$PWD/../package.deb
}

test_official_tarball_is_not_used_while_debian_has_the_package() {
	project_with_a_mirror
	install -D $RELEASES/linux-7.3.99.tar.xz ../deb/usr/src/linux-source-7.3.tar.xz
	mkdir -m 755 ../deb/DEBIAN
	printf 'Package: linux-source-7.3\nVersion: 1\nArchitecture: all\n' >../deb/DEBIAN/control
	dpkg-deb --build ../deb "$PACKAGE_FILE"
	make tree
	is_assembled
	same "" "$(<../log)"
}

test_official_tarball_replaces_a_missing_package_and_is_cached() {
	project_with_a_mirror
	prints "linux-source-7.3 from" make tree
	is_assembled
	make distclean
	rm -r ../mirror/*
	make tree
	is_assembled
}

test_official_tarball_is_used_where_there_is_no_apt() {
	project_with_a_mirror
	ln -sf /usr/bin/* ../bin
	rm ../bin/{apt-get,dpkg,dpkg-deb}
	PATH=$PWD/../bin make tree
	is_assembled
}

test_official_tarball_must_be_verified() {
	project_with_a_mirror
	KERNEL_MIRROR=${KERNEL_MIRROR/https/http} refuses "must use https" make tree
	CURL_CA_BUNDLE='' refuses "make LINUX=..." make tree
	cp $RELEASES/linux-7.3.{9,99}.tar.xz
	refuses "does not have the checksum" make tree
	rm $RELEASES/sha256sums.asc
	refuses "make LINUX=..." make tree
	[[ ! -e build/base && ! -e ../cache/perf-lastbranch ]]
}
