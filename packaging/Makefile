# SPDX-License-Identifier: GPL-2.0
# Installing, and packages. Included by the top Makefile.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d

ROOT = $(DESTDIR)$(PREFIX)
KERNEL_RELEASE = $(shell cut -s -d '"' -f 2 $(KDIR)/include/generated/utsrelease.h 2>/dev/null)
MODULE_FILE = $(DESTDIR)/lib/modules/$(or $(KERNEL_RELEASE),$(shell uname -r))/updates/minipmu.ko
DKMS_DIR = $(DESTDIR)/usr/src/minipmu-$(VERSION)
HEADERS := $(wildcard include/*.h)
MAN_PAGES := $(wildcard Documentation/man/*.1)

# Steps that belong to the live system, and that a package does in its own scripts.
on_system = $(if $(DESTDIR),:,[ "$$(id -u)" != 0 ] || PATH=$$PATH:/usr/sbin:/sbin $(1))

.PHONY: deb dist install install-cli install-dev install-dkms install-dtbs install-lib \
	install-module install-tools install-udev uninstall uninstall-dkms

# The overlays are for the few who need them, so dtc is not a requirement.
install: install-module install-udev install-tools $(if $(shell command -v dtc),install-dtbs)
install-tools: install-lib install-dev install-cli

install-module: module
	install -D -m 644 $(MODULE_DIR)/minipmu.ko "$(MODULE_FILE)"
	$(Q)$(call on_system,depmod $(KERNEL_RELEASE))

install-dkms: install-udev
	$(Q)for file in dkms.conf $(MODULE_SOURCES); do \
		install -D -m 644 $$file "$(DKMS_DIR)/$$file" || exit; \
	done

install-udev:
	install -D -m 644 -t "$(DESTDIR)$(UDEVDIR)" packaging/60-minipmu.rules
	$(Q)$(call on_system,groupadd --system --force minipmu)

install-lib: $(SHARED_LIB)
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $^
	$(Q)$(call on_system,ldconfig)

install-dev: $(STATIC_LIB)
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $^
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libminipmu.so"
	install -D -m 644 -t "$(ROOT)/include" $(HEADERS)
	install -D -m 644 -t "$(ROOT)/include/linux" include/uapi/linux/minipmu.h
	$(Q)sed 's|@PREFIX@|$(PREFIX)|g; s|@LIBDIR@|$(LIBDIR)|g; s|@VERSION@|$(VERSION)|g' \
		packaging/minipmu.pc.in | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/minipmu.pc"

install-cli: $(CLI)
	install -D -t "$(ROOT)/bin" $^
	install -D -m 644 -t "$(ROOT)/share/man/man1" $(MAN_PAGES)
	install -D -m 644 tools/cli/minipmu.bash "$(ROOT)/share/bash-completion/completions/minipmu"

install-dtbs: $(OVERLAYS)
	install -D -m 644 -t "$(ROOT)/share/minipmu/overlays" $^

# The group stays, as files and users may still refer to it.
uninstall:
	rm -f "$(MODULE_FILE)" "$(DESTDIR)$(UDEVDIR)/60-minipmu.rules"
	rm -f $(foreach file,$(SONAME) libminipmu.so libminipmu.a pkgconfig/minipmu.pc,"$(DESTDIR)$(LIBDIR)/$(file)")
	rm -f $(foreach file,bin/minipmu $(HEADERS) include/linux/minipmu.h \
		$(MAN_PAGES:Documentation/man/%=share/man/man1/%) \
		share/bash-completion/completions/minipmu,"$(ROOT)/$(file)")
	rm -rf "$(ROOT)/share/minipmu"
	$(Q)$(call on_system,ldconfig)
	$(Q)$(call on_system,depmod $(KERNEL_RELEASE))

# DKMS must forget the module while it still has the source. It may never have known it.
uninstall-dkms:
	-$(Q)$(call on_system,dkms remove minipmu/$(VERSION) --all)
	rm -rf "$(DKMS_DIR)"

deb: tools dtbs
	$(Q)MAKE='$(MAKE)' packaging/debian/build $(VERSION) "$$($(CC) -dumpmachine)" $(BUILD)

$(BUILD)/static/minipmu: $(CLI_OBJECTS) $(BUILD)/packaging/static.o $(STATIC_LIB)
	$(call show,LD)
	$(Q)$(LINK) -static -s -o $@ $^ $(CLI_LIBS) -lbz2 -llzma -lz -lzstd \
		-Wl,--wrap=dlopen,--wrap=dlsym -l:libstdc++.a

DIST = minipmu-$(VERSION)-$(MACHINE)

dist: $(BUILD)/static/minipmu $(STATIC_LIB) dtbs
	$(Q)rm -rf $(BUILD)/$(DIST)
	$(Q)$(MAKE) -s DESTDIR=$(BUILD)/$(DIST) PREFIX=/usr/local CLI=$< \
		install-cli install-dev install-lib install-dkms install-dtbs
	$(Q)install -D -m 644 -t $(BUILD)/$(DIST)/usr/local/share/minipmu COPYING LICENSES/*
	$(Q)chmod -R go+rX $(BUILD)/$(DIST)
	$(Q)tar -c -z -f $(BUILD)/$(DIST).tar.gz --owner=0 --group=0 -C $(BUILD)/$(DIST) usr
	@echo "Made $(BUILD)/$(DIST).tar.gz"
