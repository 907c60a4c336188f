# SPDX-License-Identifier: GPL-2.0
# The driver's lower layers, built for the PC against a model of a board.

MODEL_BUILD := $(BUILD)/selftests/host/driver/model
MODEL_DRIVER := core event irq pace probe rate sampler sched seat
MODEL_OBJECTS := $(patsubst %,$(MODEL_BUILD)/%.o,model pmu $(MODEL_DRIVER))

# Every kernel header that the driver names, left empty. Those of the ABI are the PC's.
$(MODEL_BUILD)/include/.done: $(call matches,driver/*.[ch])
	$(Q)for name in $$(sed -n 's/^#include <\(.*\)>/\1/p' $^ | \
			   grep -v -E 'linux/(errno|minipmu|types).h'); do \
		mkdir -p $(@D)/$${name%/*} && touch -a $(@D)/$$name || exit; \
	done
	$(Q)touch $@

# The warnings left out are those that the kernel's build leaves out.
MODEL_COMPILE = $(COMPILE) -include selftests/host/driver/model/kernel.h -iquote driver \
	-I$(MODEL_BUILD)/include -Wno-unused-parameter -Wno-sign-compare -Wno-unused-value \
	-Wno-missing-field-initializers -c -o $@ $<

$(MODEL_BUILD)/%.o: driver/%.c $(MODEL_BUILD)/include/.done
	$(call show,CC)
	$(Q)$(MODEL_COMPILE)

$(MODEL_BUILD)/%.o: selftests/host/driver/model/%.c $(MODEL_BUILD)/include/.done
	$(call show,CC)
	$(Q)$(MODEL_COMPILE)

$(BUILD)/selftests/host/driver/sampler_test: $(MODEL_OBJECTS)
