# SPDX-License-Identifier: GPL-2.0
arm_softmmu_ss.add(files(
  'board.c',
  'component.c',
  'cycles.c',
  'etr.c',
  'execution.c',
  'formatter.c',
  'funnel.c',
  'packets.c',
  'registers.c',
  'resources.c',
  'settings.c',
  'trbe.c',
  'truth.c',
  'unit.c',
))
