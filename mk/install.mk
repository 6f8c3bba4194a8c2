# SPDX-License-Identifier: GPL-2.0
#
# Both targets use perf's own install rules. Only two objects know the prefix,
# so they share build/obj with plain "make".

PREFIX := /usr/local
DEB_PREFIX := /usr/lib/perf-lastbranch
DEB_STAGE := $(BUILD)/deb

# Asciidoctor is much quicker than asciidoc with xmlto. The man pages take their
# date from git unless given one.
INSTALL_FLAGS := USE_ASCIIDOCTOR=1 KBUILD_BUILD_TIMESTAMP=now

# perf's own rule for its Python module ignores the prefix.
MODULE_FOLDER := lib/python3/dist-packages

# $(call install_perf,PREFIX,DESTDIR)
install_perf = scripts/need-packages.sh asciidoctor python3-setuptools && \
	$(call build_perf,$(TREE),$(BUILD)/obj,$(INSTALL_FLAGS) prefix='$(1)' DESTDIR='$(2)',install) && \
	find $(BUILD)/obj/python -type f -exec install -Dm 644 -t '$(2)$(1)/$(MODULE_FOLDER)' {} +

.PHONY: install deb test-install

install: tree ## install perf, its tests and man pages under PREFIX=/usr/local
	$(if $(word 2,$(DESTDIR)$(PREFIX)),$(error perf cannot install to a path with a space in it))
	@$(call install_perf,$(shell realpath -ms $(PREFIX)),$(abspath $(DESTDIR)))

deb: tree ## make a Debian package in build/, which installs beside linux-perf
	@scripts/need-packages.sh dpkg-dev
	@rm -rf $(DEB_STAGE)
	@$(call install_perf,$(DEB_PREFIX),$(DEB_STAGE))
	@scripts/debian/deb.sh $(DEB_STAGE) $(DEB_PREFIX) bzip2 gcc libc6-dev python3 $(TEST_PACKAGES)

test-install: base ## test a clone, install and deb of HEAD outside the checkout; needs root
	@scripts/need-packages.sh $(TEST_PACKAGES) linux-perf man-db
	@tests/scripts/install.sh
