/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_CONFIG_H
#define MP_CONFIG_H

#include <linux/minipmu.h>
#include <linux/string.h>

#include "access.h"

#define mp_config_is_zero(object) (!memchr_inv(&(object), 0, sizeof(object)))

int mp_config_check(struct minipmu_config *config, const struct mp_caller *caller);
int mp_config_check_cores(const struct minipmu_config *config, const struct mp_caller *caller,
			  enum minipmu_direct *direct);

#endif
