// SPDX-License-Identifier: GPL-2.0
/* The last 10 % of shares.c. */
#include "shares.h"

static APART void ten(unsigned long rounds)
{
	spin(rounds);
}

void via_library(unsigned long rounds)
{
	ten(rounds);
	stay();
}
