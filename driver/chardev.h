/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_CHARDEV_H
#define MP_CHARDEV_H

int mp_chardev_init(void);
void mp_chardev_exit(void);

#endif
