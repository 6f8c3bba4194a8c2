/* SPDX-License-Identifier: GPL-2.0 */
/* A character device through which user space drives the model. */
#ifndef _X86_EVENTS_TESTS_TRIGGER_H
#define _X86_EVENTS_TESTS_TRIGGER_H

#include <linux/ioctl.h>

/* Set aside for local use, in Documentation/admin-guide/devices.txt */
#define LBR_TRIGGER_MAJOR	60

/* Take as many kernel branches as the argument says, and a PMI from counter 0. */
#define LBR_TRIGGER_PMI		_IO('L', 0)
/* Returns whether the modelled CPU can freeze its LBR on a PMI. */
#define LBR_TRIGGER_CAN_FREEZE	_IO('L', 1)

#endif
