#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# build.sh TARBALL FOLDER: build FOLDER/build/qemu-system-aarch64 from QEMU 7.2's
# source and the model of the trace hardware. Run again, it builds what changed.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
tarball=$(realpath "$1")
mkdir -p "$2"
cd "$2"

if [ ! -d source ]; then
	rm -rf source.new applied.patch
	mkdir source.new
	tar -xf "$tarball" -C source.new --strip-components=1 --no-same-owner
	printf 'CONFIG_%s=y\n' ARM_VIRT ARM_V7M SEMIHOSTING ARM_COMPATIBLE_SEMIHOSTING \
		ARM_GICV3_TCG >source.new/configs/devices/aarch64-softmmu/coresight.mak
	mv source.new source
fi
if ! cmp -s "$here/hooks.patch" applied.patch; then
	[ ! -e applied.patch ] || patch -s -d source -p1 -R <applied.patch
	rm -f applied.patch
	patch -s -d source -p1 <"$here/hooks.patch"
	cp "$here/hooks.patch" applied.patch
fi
ln -sfn "$here/model" source/target/arm/model

mkdir -p build
cd build
[ -e build.ninja ] ||
	../source/configure --cc="$here/cc.sh" --cxx=false --target-list=aarch64-softmmu \
		--without-default-features --without-default-devices \
		--with-devices-aarch64=coresight --enable-fdt=system --disable-werror \
		--disable-debug-info --disable-install-blobs --with-git-submodules=ignore \
		--enable-trace-backends=nop
ninja qemu-system-aarch64
