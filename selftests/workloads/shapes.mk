# SPDX-License-Identifier: GPL-2.0
$(WORKLOAD_DIR)/shapes: private FLAGS += -g -fno-omit-frame-pointer
$(WORKLOAD_DIR)/shapes: private LIBS += -ldl
