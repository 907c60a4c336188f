# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash source-path=SCRIPTDIR
# Everything that can be fetched. Each part_* function prints where its part is.

. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
. "$RIG/debian.sh"
. "$RIG/kernel.sh"
. "$RIG/rootfs.sh"
. "$RIG/compile.sh"

part_packages()
{
	install_host_packages
}

# Bookworm's own QEMU counts nothing on Cortex-A8 and A9.
part_qemu()
{
	cached qemu host_programs bookworm-backports qemu-system-arm qemu-system-{arm,aarch64}
}

part_uefi()
{
	cached uefi debian_root bookworm host qemu-efi-aarch64
}
