/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_BOARD_H
#define MP_BOARD_H

void mp_board_init(void);
void mp_board_exit(void);
int mp_board_power_on(void);
void mp_board_power_off(void);

#endif
