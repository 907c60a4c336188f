#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Apply each overlay to its boards' stock trees, and hold the results against the binding.

. ../lib/lib.sh

fetch=$TOP/selftests/qemu/fetch

# pmu_nodes DTB: the enabled nodes that minipmu or the kernel's driver would take.
pmu_nodes()
{
	dtc -q -I dtb -O dts "$1" | awk '
		/\{$/ { depth++; path[depth] = depth == 1 ? "" : path[depth - 1] "/" $1; pmu[depth] = 0 }
		/compatible = .*(minipmu,pmu|arm,cortex-a[0-9]+-pmu|arm,armv8-pmuv3)/ { pmu[depth] = 1 }
		/status = "disabled"/ { disabled[path[depth]] }
		/^\t*\};$/ { if (pmu[depth] && !(path[depth] in disabled)) print path[depth]; depth-- }'
}

# describe DTB: the PMU nodes as "PATH COMPATIBLE <INTERRUPTS> OTHER-PROPERTIES".
describe()
{
	for node in $(pmu_nodes "$1"); do
		echo "$node $(fdtget "$1" "$node" compatible)"
		echo "<$(fdtget -t u -d '' "$1" "$node" interrupts)>"
		fdtget -p "$1" "$node" | grep -v -x -E 'compatible|interrupts|phandle' | sort
	done | xargs
}

# without_pmus DTB: all the rest of the tree, as text.
without_pmus()
{
	dtc -q -s -I dtb -O dts "$1" | sed '/^\t*\(arm-\)\?pmu\(@[0-9a-f]*\)\? {$/,/};$/d; /^$/d'
}

# apply OVERLAYS BASE RESULT
apply()
{
	cp "$2" "$3" || return
	for overlay in $1; do
		fdtoverlay -i "$3" -o "$3" "$TMP/dts/minipmu-$overlay.dtbo" || return
		echo "$overlay" >>"$TMP/tried"
	done
}

# try OVERLAYS BASE LABEL DESCRIPTION
try()
{
	result=$TMP/results/$(echo "$1 $3" | tr ' /' '--').dtb
	if ! apply "$1" "$2" "$result"; then
		fail "$1 on $3" "it does not apply"
	elif [ "$(without_pmus "$2")" != "$(without_pmus "$result")" ]; then
		fail "$1 on $3" "it changes more than the PMU node"
	else
		check_equal "$1 on $3" "$(describe "$result")" "$4"
	fi
}

# try_stock OVERLAYS ARCH BOARD DESCRIPTION [KERNEL...]
try_stock()
{
	for kernel in ${5:-6.1 6.12}; do
		try "$1" "$("$fetch" kernel "$kernel" "$2")/dtbs/$3.dtb" "$3 $2 $kernel" "$4"
	done
}

# Debian's kernels leave Zynq-7000 out, so its trees are built from the source.
try_zynq()
{
	source=$("$fetch" source)
	cpp -nostdinc -undef -D__DTS__ -x assembler-with-cpp -I "$source/include" \
		"$source/arch/arm/boot/dts/xilinx/$1.dts" |
		dtc -q -i "$source/arch/arm/boot/dts/xilinx" -o "$TMP/$1.dtb" -
	try zynq7000 "$TMP/$1.dtb" "$1" "/pmu@f8891000 minipmu,pmu <0 5 4 0 6 4> interrupt-parent reg"
}

# try_virt EMULATOR CPU
try_virt()
{
	timeout 60 "$("$fetch" qemu)/$1" -M "virt,dumpdtb=$TMP/virt.dtb" -cpu "$2" -nic none \
		-display none >/dev/null 2>&1
	try qemu-virt "$TMP/virt.dtb" "virt $2" "/pmu minipmu,pmu <1 7 4>"
}

# objections DTB...: what the binding has against them.
objections()
{
	dt-validate -s "$TMP/schema.json" -l minipmu "$@" 2>&1
}

# refused DESCRIPTION COMPLAINT FDTPUT_ARG...
refused()
{
	description=$1 complaint=$2
	shift 2
	cp "$TMP/results/qemu-virt-virt-cortex-a15.dtb" "$TMP/spoiled.dtb"
	fdtput "$TMP/spoiled.dtb" "$@"
	check_match "the binding refuses $description" "$(objections "$TMP/spoiled.dtb")" "$complaint"
}

mkdir "$TMP/results"
check_equal "the overlays compile without a warning" \
	"$(make -s -C "$TOP" BUILD="$TMP" dtbs 2>&1 | grep -v '^  DTC ')" ""

for board in omap3-beagle omap3-beagle-xm; do
	try_stock omap3 arm $board "/pmu@54000000 minipmu,pmu <3> reg ti,hwmods"
done
for board in am335x-bone am335x-boneblack am335x-pocketbeagle; do
	try_stock am335x arm $board "/target-module@4b000000/target-module@140000/pmu@0 minipmu,pmu <3>"
done

omap4="/ocp/target-module@54000000/pmu minipmu,pmu"
try_stock omap4430 arm omap4-panda "$omap4 <>"
try_stock omap4460 arm omap4-panda-es "$omap4 <0 54 4 0 55 4>"
try_stock omap4460 arm omap4-panda "$omap4 <0 54 4 0 55 4>"

imx6="<0 94 4> interrupt-parent"
try_stock imx6q arm imx6q-sabrelite "/pmu minipmu,pmu $imx6"
try_stock imx6q arm imx6dl-sabresd "/pmu minipmu,pmu $imx6"
try_stock imx6q-secure arm imx6q-sabrelite "/pmu arm,cortex-a9-pmu $imx6 secure-reg-access"
try_stock "imx6q imx6q-secure" arm imx6q-sabrelite "/pmu minipmu,pmu $imx6 secure-reg-access"

try_zynq zynq-zed
try_zynq zynq-zc702

pi2="/arm-pmu minipmu,pmu <9 4> interrupt-parent"
try_stock rpi2 arm bcm2836-rpi-2-b "$pi2"
try_stock rpi2 arm bcm2837-rpi-3-b "$pi2"
try_stock rpi2 arm64 broadcom/bcm2837-rpi-3-b "$pi2"
try_stock rpi2 arm64 broadcom/bcm2837-rpi-zero-2-w "$pi2"

pi4="/pmu minipmu,pmu <0 16 4 0 17 4 0 18 4 0 19 4>"
try_stock rpi4 arm bcm2711-rpi-4-b "$pi4" 6.1
try_stock rpi4 arm64 broadcom/bcm2711-rpi-4-b "$pi4" 6.1
try_stock rpi4 arm bcm2711-rpi-4-b "$pi4 interrupt-affinity" 6.12
try_stock rpi4 arm64 broadcom/bcm2711-rpi-4-b "$pi4 interrupt-affinity" 6.12
try_stock rpi4 arm64 broadcom/bcm2712-rpi-5-b "$pi4" 6.12

try_virt qemu-system-arm cortex-a15
try_virt qemu-system-aarch64 cortex-a53

check_equal "every overlay was tried" "$(sort -u "$TMP/tried")" \
	"$(basename -s .dtso "$TOP"/dts/*.dtso | sed 's/^minipmu-//' | sort)"

check_equal "the binding is a valid schema" "$(dt-doc-validate -u "$TOP/dts" "$TOP/dts" 2>&1)" ""
dt-mk-schema -j "$TOP/dts" >"$TMP/schema.json"
check_equal "the binding accepts every result" "$(objections "$TMP"/results/*.dtb)" ""
refused "a stock compatible beside ours" compatible -t s /pmu compatible minipmu,pmu arm,armv8-pmuv3
refused "a misspelt property" secure-access /pmu secure-access

finish
