// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>

#include "fixture.h"
#include "trigger.h"

static long trigger_pmi(unsigned long branches)
{
	if (!branches || branches > LBR_MANY)
		return -EINVAL;

	guard(irq)();
	lbr_model_wipe();
	lbr_run(0, branches - 1);
	lbr_model_overflow(0);
	lbr_model_nmi();

	return 0;
}

static long trigger_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	switch (cmd) {
	case LBR_TRIGGER_PMI:
		return trigger_pmi(arg);
	case LBR_TRIGGER_CAN_FREEZE:
		return !lbr_cpu.no_freeze;
	default:
		return -ENOTTY;
	}
}

static const struct file_operations trigger_fops = {
	.unlocked_ioctl = trigger_ioctl,
};

static int __init trigger_init(void)
{
	return register_chrdev(LBR_TRIGGER_MAJOR, "lbr_trigger", &trigger_fops);
}
device_initcall(trigger_init);
