#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# An arm64 virt board that also calls itself an OMAP4, which its kernel ignores.

fdtput -t s "$1" / compatible linux,dummy-virt ti,omap4
