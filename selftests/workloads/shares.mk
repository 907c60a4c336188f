# SPDX-License-Identifier: GPL-2.0
# shares, libshares and chain, once for each way of finding callers.

# debug: the defaults and -g. bare: nothing to unwind by. tables: those that survive strip.
FLAVOURS := debug bare frames
FLAVOUR_debug := -g
FLAVOUR_bare := -g0 -fomit-frame-pointer -fno-unwind-tables -fno-asynchronous-unwind-tables
FLAVOUR_tables := -g0 -funwind-tables
FLAVOUR_frames := -g0 -fno-omit-frame-pointer $(if $(filter arm,$(MACHINE)),-marm)
FLAVOUR_apcs := $(FLAVOUR_frames) -mapcs-frame
FLAVOURS += $(if $(filter arm,$(MACHINE)),tables apcs)

FLAVOURED := $(addprefix $(WORKLOAD_DIR)/,shares libshares chain)
WORKLOADS := $(filter-out $(FLAVOURED),$(WORKLOADS)) \
	$(foreach flavour,$(FLAVOURS),$(FLAVOURED:=-$(flavour)))

define flavoured_rule
$(WORKLOAD_DIR)/%-$(1): selftests/workloads/%.c
	$$(call show,CC)
	$$(Q)$$(COMPILE) -O2 $(FLAVOUR_$(1)) -Wl,--build-id -o $$@ $$< -ldl
$(WORKLOAD_DIR)/libshares-$(1): private FLAGS += -shared -fPIC
endef
$(foreach flavour,$(FLAVOURS),$(eval $(call flavoured_rule,$(flavour))))
