# SPDX-License-Identifier: GPL-2.0
#
# make               the module, library and CLI, for the running kernel or for
#                    KDIR=, ARCH= and CROSS_COMPILE=
# make tools         the library and CLI alone
# make dtbs          the device-tree overlays
# make install       also uninstall, deb and dist: see Documentation/installing.md
# make demo          measure a program on an emulated Cortex-A9
# make run           a shell or a script on an emulated board
# make test          also test-all, lint and bench: see Documentation/testing.md

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)

CACHE ?= .cache
export CACHE

KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD ?= build/$(or $(patsubst %-,%,$(notdir $(CROSS_COMPILE))),host)
RIG := selftests/qemu

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

# One short line for each product, or with V=1 the commands.
ifeq ($(V),1)
show = @mkdir -p $(@D)
else
show = @mkdir -p $(@D); $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-4s %s\n' $(1) $@)
Q := @
endif

.PHONY: all bench clean demo dtbs lint module packages run test test-all

all: module tools

include tools/Makefile
include selftests/Makefile

# Older kernels write their objects beside the sources, so kbuild gets a folder of links.
MODULE_DIR ?= $(BUILD)/module
MODULE_SOURCES := $(filter-out %.mod.c,$(wildcard Kbuild driver/*.[chS] include/uapi/linux/*.h))
MODULE_SOURCES += $(if $(MINIPMU_TEST),$(wildcard selftests/modules/*.[ch]))
CHECK_KERNEL = packaging/check-kernel $(KDIR) '$(ARCH)' '$(if $(LLVM),clang,$(CC))'

module:
	$(if $(word 2,$(CURDIR)),$(error kbuild cannot work in a folder with a space in its path))
	@$(CHECK_KERNEL) >/dev/null
	$(Q)mkdir -p $(addprefix $(MODULE_DIR)/,$(sort $(dir $(MODULE_SOURCES))))
	$(Q)find $(MODULE_DIR) -type l -delete
	$(Q)for file in $(MODULE_SOURCES); do ln -s $(CURDIR)/$$file $(MODULE_DIR)/$$file; done
	$(Q)$(MAKE) -C $(KDIR) M=$(abspath $(MODULE_DIR)) ARCH=$$($(CHECK_KERNEL)) modules

OVERLAYS := $(call products,dts/*.dtso,.dtbo)

dtbs: $(OVERLAYS)

# An overlay has no interrupt parent of its own.
$(BUILD)/%.dtbo: %.dtso
	$(call show,DTC)
	$(Q)dtc -W no-interrupts_property -I dts -O dtb -o $@ $<

include packaging/Makefile

packages:
	@$(RIG)/fetch packages

run: packages
	@$(RIG)/boot

# With any of these the run is a partial one: see selftests/qemu/suite.
PARTIAL := $(TEST)$(BOARD)$(KERNEL)$(PMU)

test: packages $(if $(PARTIAL),,lint)
	@$(RIG)/suite test

test-all: packages $(if $(PARTIAL),,lint)
	@$(RIG)/suite all

lint: packages
	@$(RIG)/lint $(ONLY)

demo: packages
	@BOARD=a9 SCRIPT=$(RIG)/demo.sh $(RIG)/boot

bench: packages
	@$(RIG)/bench

clean:
	rm -rf build

-include $(shell find $(addprefix $(BUILD)/,packaging selftests tools) -name '*.d' 2>/dev/null)
