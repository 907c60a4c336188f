# SPDX-License-Identifier: GPL-2.0
$(WORKLOAD_DIR)/on_terminal: private LIBS += -lutil
