# SPDX-License-Identifier: GPL-2.0
ccflags-y += -DLBR_MODEL_NO_REDIRECT

obj-y += thunks.o model.o model_insn.o model_pebs.o
obj-y += branches.o fixture.o trigger.o
obj-y += sampling_test.o pmi_freeze_test.o amd_freeze_test.o
obj-y += privilege_test.o shared_pmi_test.o
obj-y += snapshot_entries_test.o snapshot_storage_test.o snapshot_restore_test.o
