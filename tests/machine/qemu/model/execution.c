// SPDX-License-Identifier: GPL-2.0
/* Tells the trace unit and the truth of each branch and exception that a CPU takes. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/helper-proto.h"
#include "cycles.h"
#include "truth.h"
#include "unit.h"

/* Who runs on each CPU, as of its last context synchronization event. */
static struct runner {
	uint32_t tid;
	int el;
} runners[MODEL_MAX_CPUS];

/* Linux keeps the thread ID in CONTEXTIDR (CONFIG_PID_IN_CONTEXTIDR). */
static void synchronize(CPUARMState *env)
{
	runners[env_cpu(env)->cpu_index] = (struct runner) {
		.tid = env->cp15.contextidr_el[arm_hcr_el2_eff(env) & HCR_E2H ? 2 : 1],
		.el = arm_current_el(env),
	};
}

static struct step make_step(CPUState *cs, uint64_t from, uint64_t to, bool kept)
{
	return (struct step) {
		.cpu = cs->cpu_index,
		.tid = runners[cs->cpu_index].tid,
		.el = runners[cs->cpu_index].el,
		.from = from,
		.to = to,
		.kept = kept,
	};
}

/* An ERET has been executed by now, and any other instruction is about to be. */
void HELPER(model_branch)(CPUARMState *env, uint64_t from, uint64_t to, uint32_t kind)
{
	CPUState *cs = env_cpu(env);
	struct step step = make_step(cs, from, to,
				     unit_branch(&units[cs->cpu_index], kind, from, to));

	truth_branch(&step, kind);
	if (kind == STEP_ERET && !arm_current_el(env))
		truth_enter_user(&step, env->xregs[30]);
	if (kind == STEP_ERET || kind == STEP_ISB)
		synchronize(env);
}

static enum exception_type exception_type(const CPUState *cs)
{
	switch (cs->exception_index) {
	case EXCP_SWI:
	case EXCP_HVC:
	case EXCP_SMC:
		return EXCEPTION_CALL;
	case EXCP_BKPT:
		return EXCEPTION_INST_DEBUG;
	case EXCP_PREFETCH_ABORT:
		return EXCEPTION_INST_FAULT;
	case EXCP_DATA_ABORT:
		return EXCEPTION_DATA_FAULT;
	case EXCP_IRQ:
		return EXCEPTION_IRQ;
	case EXCP_FIQ:
		return EXCEPTION_FIQ;
	default:
		return EXCEPTION_TRAP;
	}
}

void model_exception(CPUState *cs, uint64_t from, uint64_t vector)
{
	enum exception_type type = exception_type(cs);
	struct step step = make_step(cs, from, vector,
				     unit_exception(&units[cs->cpu_index], type, from, vector));

	truth_exception(&step, type, virtual_counter(cs));
	synchronize(cs->env_ptr);
}
