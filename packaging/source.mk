# SPDX-License-Identifier: GPL-2.0
# The Makefile of the module's source in /usr/src. It takes KDIR=, CROSS_COMPILE= and DESTDIR=.
#
# make module        for the running kernel
# make install       the module, and what unpacking the archive cannot do
# make uninstall     the module

include packaging/common.mk
include packaging/module.mk

.DEFAULT_GOAL := module
.PHONY: clean install uninstall

install: install-module install-group
	$(Q)$(call on_running_system,ldconfig)

uninstall: uninstall-module

clean:
	rm -rf build
