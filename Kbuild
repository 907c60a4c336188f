# SPDX-License-Identifier: GPL-2.0

# There is no configuration while cleaning.
ifdef CONFIG_MODULES
ifeq ($(CONFIG_CPU_V7)$(CONFIG_ARM64),)
$(error minipmu needs a kernel for ARMv7 or ARMv8)
endif
ifeq ($(shell test $(VERSION)$(shell printf %03d $(PATCHLEVEL)) -lt 5010 && echo old),old)
$(error minipmu needs Linux 5.10 or later)
endif
endif

obj-m := minipmu.o

# With n, other modules cannot mark regions.
CONFIG_MINIPMU_REGIONS ?= y
# With n, waits cannot be recorded.
CONFIG_MINIPMU_OFFCPU ?= y

# From the top down. A file calls and includes only those on later lines; the lint checks it.
objects-y			:= main
objects-y			+= chardev
objects-y			+= meter
objects-y			+= config claim
objects-$(CONFIG_MINIPMU_REGIONS) += regions
objects-y			+= hooks
objects-$(CONFIG_TRACEPOINTS)	+= hooks_trace
objects-$(CONFIG_ARM)		+= hooks_arm
objects-$(CONFIG_ARM_PMU)	+= standin
objects-$(CONFIG_KVM)		+= kvm
objects-$(CONFIG_MINIPMU_OFFCPU) += offcpu
objects-y			+= board
objects-y			+= flow
objects-y			+= target irq probe
objects-y			+= sched
objects-y			+= seat
objects-y			+= direct sampler
objects-y			+= record
objects-y			+= core
objects-$(CONFIG_PERF_EVENTS)	+= guard
objects-y			+= event access news stack pace rate ring usage

minipmu-y := $(objects-y:%=driver/%.o)

ccflags-y := -I$(src)/include -I$(src)/include/uapi
ccflags-$(CONFIG_MINIPMU_REGIONS) += -DMP_REGIONS
ccflags-$(CONFIG_MINIPMU_OFFCPU) += -DMP_OFFCPU
# Every switch and sample would pay for ftrace's call sites, even unused, and for the frames of
# functions that only pass a call on.
ccflags-remove-y := $(CC_FLAGS_FTRACE) -fno-optimize-sibling-calls

# $(call have,NAME,HEADER) defines MP_HAVE_NAME for compat.h if the kernel has NAME.
have = $(shell grep -qsw $(1) $(srctree)/$(2) && echo -DMP_HAVE_$(1))
features := $(call have,file_user_path,include/linux/fs.h) \
	    $(call have,inode_get_mtime,include/linux/fs.h) \
	    $(call have,hrtimer_setup,include/linux/hrtimer.h) \
	    $(call have,security_task_getsecid_obj,include/linux/security.h) \
	    $(call have,security_task_getlsmprop_obj,include/linux/security.h) \
	    $(call have,WQ_PERCPU,include/linux/workqueue.h) \
	    $(call have,system_dfl_wq,include/linux/workqueue.h) \
	    $(call have,task_exec_state,include/linux/sched.h) \
	    $(call have,vm_flags_mod,include/linux/mm.h) \
	    $(call have,request_percpu_irq_affinity,include/linux/interrupt.h) \
	    $(call have,hrtimer_clock_base,include/linux/hrtimer_bases.h) \
	    $(call have,irqstat,include/linux/irqdesc.h) \
	    $(call have,kr_cur,arch/arm/include/asm/stacktrace.h) \
	    $(call have,ptrauth_strip_user_insn_pac,arch/arm64/include/asm/compiler.h)
ccflags-y += $(features)
ccflags-y += $(shell grep -qsF 'hrtimer, ktime_t now' $(srctree)/include/trace/events/timer.h && \
	       echo -DMP_HAVE_expiry_time_by_value)

ifdef MINIPMU_TEST
include $(src)/selftests/Kbuild
endif
