/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_CLAIM_H
#define MP_CLAIM_H

#include <linux/minipmu.h>

int mp_claim_init(void);
void mp_claim_exit(void);
int mp_claim_get(unsigned int hooks);
void mp_claim_put(unsigned int hooks);
int mp_claim_describe(struct minipmu_core *info, bool privileged);

#endif
