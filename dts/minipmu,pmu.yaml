# SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
%YAML 1.2
---
$id: http://devicetree.org/schemas/minipmu,pmu.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: ARM performance monitors reserved for minipmu

maintainers:
  - The minipmu maintainers <maintainers@minipmu.invalid>

description:
  The PMU of one kind of ARMv7 or ARMv8 core, under a compatible that the
  kernel's own driver does not match, so that minipmu owns it. The core is
  identified from its ID registers. The node belongs under whichever bus powers
  the PMU, as that is kept awake while anything is measured.

properties:
  compatible:
    description: With a stock string beside it, the kernel's driver would bind.
    const: minipmu,pmu

  interrupts:
    description:
      Either one per-CPU interrupt or one for each core. A line that serves
      several cores may be listed, but is never enabled. Cores with no interrupt
      are sampled from a timer.
    minItems: 1
    maxItems: 256

  interrupt-affinity:
    $ref: /schemas/types.yaml#/definitions/phandle-array
    description:
      The CPU of each entry in interrupts. Without this, the first entry is
      logical CPU 0's, the second CPU 1's, and so on.
    minItems: 1
    maxItems: 256
    items:
      maxItems: 1

  secure-reg-access:
    type: boolean
    description:
      Linux runs in the Secure state of an ARMv7 core, and may set SDER.SUNIDEN
      to let events count there. In the Non-secure state the access faults.

  reg:
    description: Left over from the stock node, and unused.
    minItems: 1
    maxItems: 256

  ti,hwmods:
    description: On OMAP3, the module that runtime PM powers.
    const: debugss

required:
  - compatible

dependencies:
  interrupt-affinity: [ interrupts ]

additionalProperties: false

examples:
  - |
    pmu {
        compatible = "minipmu,pmu";
        interrupts = <0 54 4>, <0 55 4>;
        interrupt-affinity = <&cpu0>, <&cpu1>;
    };
...
