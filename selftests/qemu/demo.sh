# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# `make demo`: measure Debian's gzip on an emulated Cortex-A9 whose PMU interrupt never arrives.

show()
{
	printf '\n$ %s\n' "$1"
	eval "$1" || exit
}

cp /bin/busybox input
show 'insmod /minipmu.ko'
show 'minipmu check'
# The emulated A9 counts instructions only as event 8.
show 'minipmu stat -e cycles,r08 -- gzip -kf input'
show 'minipmu record -F 10000 -- gzip -kf input'
show 'minipmu report >profile && head -n 15 profile'
