# SPDX-License-Identifier: GPL-2.0
# The man pages, which are made from pages of the manual. Included by the top Makefile.

COMMANDS := $(shell sed -n 's/^int cmd_\([a-z]*\).*/\1/p' tools/cli/cmd/commands.h)
MAN1 := $(patsubst %,$(BUILD)/man/man1/%.1,minipmu $(COMMANDS:%=minipmu-%))
LIBRARY_PAGES := $(call matches,Documentation/man/*.3.md)
DECLARED := '/^.. Synopsis/,/^.. Desc/s/^[a-z].*\(minipmu_[a-z_]*\)(.*/\1/p'
# names_of MARKDOWN...: those pages of the library, and the functions in their synopses.
names_of = $(sort $(notdir $(1:.3.md=)) $(shell sed -n $(DECLARED) $(1)))
MAN3 := $(patsubst %,$(BUILD)/man/man3/%.3,$(call names_of,$(LIBRARY_PAGES)))

.PHONY: man

man: $(MAN1) $(MAN3)

define make_man_page
$(call show,MAN)
$(Q)awk -v page=$(@F) -v version=$(VERSION) -v commands='$(COMMANDS)' -v names='$(1)' \
	-f Documentation/man/man.awk $(filter %.md,$^) >$@
endef

$(MAN1) $(MAN3): Documentation/man/man.awk dkms.conf

$(BUILD)/man/man1/minipmu.1: Documentation/cli.md
	$(call make_man_page,minipmu)

$(BUILD)/man/man1/minipmu-%.1: Documentation/%.md
	$(call make_man_page,minipmu-$*)

$(BUILD)/man/man3/%.3: Documentation/man/%.3.md
	$(call make_man_page,$(call names_of,$<))

# A function with no page of its own leads to the one that declares it.
$(BUILD)/man/man3/%.3: $(LIBRARY_PAGES)
	$(call show,MAN)
	$(Q)echo .so man3/$(strip $(foreach page,$(LIBRARY_PAGES),\
		$(if $(filter $*,$(call names_of,$(page))),$(notdir $(page:.md=))))) >$@
