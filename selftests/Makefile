# SPDX-License-Identifier: GPL-2.0
# The tests and the programs that they measure. Included by the top Makefile.
#
# `make board-tests` leaves in $(BUILD)/kselftest a folder to run on a board.

# The harness comes from the kernel's source; name your own tree to save fetching Debian's.
KERNEL_SOURCE ?= $(eval KERNEL_SOURCE := $(shell CACHE=$(CACHE) $(RIG)/fetch source))$(KERNEL_SOURCE)
HARNESS = $(KERNEL_SOURCE)/tools/testing/selftests

# For workloads/*.mk, which may add to WORKLOADS and set a program's FLAGS and LIBS.
WORKLOAD_DIR := $(BUILD)/selftests/workloads
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))

TESTS := $(call products,selftests/*/*_test.c)
HOST_TESTS := $(call products,selftests/host/*/*_test.c)
WORKLOADS := $(call products,$(filter %.c %.cpp %.S,$(call matches,selftests/workloads/*)))
PROBES := $(call products,selftests/probes/*.c)
BENCHMARKS := $(call products,selftests/bench/*.c)
SCRIPTS := $(call matches,selftests/*/*_test.sh selftests/lib/*.sh selftests/runner/*)
BENCH_SCRIPTS := $(call matches,selftests/bench/*.sh) selftests/bench/rows selftests/bench/table.awk

include $(call matches,selftests/workloads/*.mk) selftests/host/driver/model/model.mk

# The direct read is inline, so it is tested in both instruction sets.
ifeq ($(MACHINE),arm)
TESTS += $(BUILD)/selftests/library/direct_arm_test
$(BUILD)/selftests/library/direct_arm_test: selftests/library/direct_test.c $(STATIC_LIB)
	$(call show,CC)
	$(Q)$(COMPILE) -marm $(LDFLAGS) -o $@ $< $(STATIC_LIB) -pthread
endif

STRESS_OBJECTS := $(filter-out %_test.o,$(call products,selftests/stress/*.c,.o))
$(BUILD)/selftests/stress/stress_test: $(STRESS_OBJECTS)

$(TESTS) $(STRESS_OBJECTS) $(HOST_TESTS): private FLAGS += -isystem $(HARNESS)
$(TESTS) $(STRESS_OBJECTS): private FLAGS += -iquote selftests/lib

# A host test may call into the CLI.
$(BUILD)/cli.a: $(CLI_OBJECTS)
$(HOST_TESTS): $(BUILD)/cli.a
$(HOST_TESTS) $(BENCHMARKS): private FLAGS += -Itools/cli
$(HOST_TESTS): private LIBS += $(BUILD)/cli.a $(CLI_LIBS)

$(BUILD)/%: %.S
	$(call show,AS)
	$(Q)$(COMPILE) -nostdlib -static -o $@ $<

KSELFTEST := $(BUILD)/kselftest

.PHONY: board-tests host-tests sanitized selftests

host-tests: $(CLI) $(HOST_TESTS)
sanitized: $(CLI) $(EXAMPLES) $(TESTS)

selftests: $(KSELFTEST)/.done

board-tests: module selftests
	$(Q)$(MAKE) MODULE_DIR=$(BUILD)/module-test MINIPMU_TEST=y module
	cp $(MODULE_DIR)/minipmu.ko $(KSELFTEST)/minipmu.ko
	cp $(BUILD)/module-test/minipmu.ko $(KSELFTEST)/minipmu-test.ko
	cp $(BUILD)/module-test/selftests/modules/*.ko $(KSELFTEST)

# On a board the tests lie side by side, so each goes by its name alone. These keep their folders.
IN_FOLDERS := $(WORKLOADS) $(PROBES) $(BENCHMARKS) $(BENCH_SCRIPTS)

$(KSELFTEST)/.done: $(CLI) $(EXAMPLES) $(TESTS) $(SCRIPTS) $(IN_FOLDERS)
	$(Q)rm -rf $(@D) && mkdir -p $(@D)/bin $(@D)/examples
	$(Q)install -t $(@D) $(TESTS) $(SCRIPTS)
	$(Q)for file in $(IN_FOLDERS); do \
		install -D $$file $(@D)/$${file#*selftests/} || exit; \
	done
	$(Q)for file in $(CLI); do cp $$file $(@D)/bin; done
	$(Q)for file in $(EXAMPLES); do cp $$file $(@D)/examples; done
	$(Q)cp $(HARNESS)/kselftest/ktap_helpers.sh $(@D)
	$(Q)touch $@
