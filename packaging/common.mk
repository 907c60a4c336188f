# SPDX-License-Identifier: GPL-2.0
# What the top Makefile shares with the one that is installed beside the module's source.

BUILD ?= build/$(or $(patsubst %-,%,$(notdir $(CROSS_COMPILE))),host)

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
STRIP ?= $(if $(LLVM),llvm-strip,$(shell $(CC) -print-prog-name=strip))

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

# matches PATTERN...: as wildcard, but each must find something, so that no moved file is left out.
matches = $(foreach pattern,$(1),$(or $(wildcard $(pattern)),$(error no file matches $(pattern))))

# One short line for each product, or with V=1 the commands.
ifeq ($(V),1)
show = @mkdir -p $(@D)
else
show = @mkdir -p $(@D); $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-4s %s\n' $(1) $@)
Q := @
endif

# Steps that a package does in its own scripts. The first kind also works on a board's mounted
# root, and the second only on the running system.
on_system = [ ! -w "$(DESTDIR)/etc/group" ] || PATH="$$PATH:/usr/sbin:/sbin" $(1)
on_running_system = $(if $(DESTDIR),:,$(call on_system,$(1)))
SYSTEM_ROOT = "$$(realpath "$(DESTDIR)/")"
