// SPDX-License-Identifier: GPL-2.0
/*
 * An Embedded Trace Extension unit and a Trace Buffer Unit for each CPU, enough
 * for Linux's drivers. AArch64 only, no speculation, no cycle counts. It needs
 * -icount: a "cycle" is one instruction of that CPU, also for the PMU.
 *
 * What the architecture leaves to the implementation comes from the environment:
 *   MODEL_SKID       a PMU interrupt comes up to this many instructions late
 *   MODEL_TRBE_SKID  the same for the buffer's interrupt
 *   MODEL_TS_GAP     least cycles between timestamps that the counter asks for
 *   MODEL_TS_LATE    1: a timestamp waits for the P0 element after the request
 *   MODEL_EAGER_SYNC 1: sync when enabled, not at the first traced instruction
 *   MODEL_RESYNC     1: sync when the buffer is restarted
 *   MODEL_TERSE      1: leave an unchanged ID out of a context packet
 *   MODEL_QUANTUM    instructions that a CPU runs before the next has its turn
 */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "cpu.h"
#include "internals.h"
#include "cpregs.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "hw/irq.h"
#include "hw/arm/ete.h"

/* Trace unit registers, by their memory-mapped offset over 4. */
enum {
	PRGCTLR = 0x004 / 4, STATR = 0x00c / 4, CONFIGR = 0x010 / 4,
	TSCTLR = 0x030 / 4, SYNCPR = 0x034 / 4, VICTLR = 0x080 / 4,
	VIIECTLR = 0x084 / 4, CNTRLDVR = 0x140 / 4, CNTCTLR = 0x150 / 4,
	CNTVR = 0x160 / 4, IDR0 = 0x1e0 / 4, RSCTLR = 0x200 / 4, OSLSR = 0x304 / 4,
	ACVR = 0x400 / 4, CLAIMSET = 0xfa0 / 4, CLAIMCLR = 0xfa4 / 4,
	AUTHSTATUS = 0xfb8 / 4, DEVARCH = 0xfbc / 4, NR_REGS = 1024,
};
enum { CFG_BB = 1 << 3, CFG_CID = 1 << 6, CFG_VMID = 1 << 7, CFG_TS = 1 << 11,
	   CFG_RS = 1 << 12 };
enum { TRBLIMITR, TRBPTR, TRBBASER, TRBSR, TRBIDR = 7 };
enum { TRBSR_FILLED = 1, TRBSR_S = 1 << 17, TRBSR_WRAP = 1 << 20,
	   TRBSR_IRQ = 1 << 22 };

#define NEVER INT64_MAX
#define RETURN_STACK 8

typedef struct Line {
	qemu_irq irq;
	bool level;
	int64_t due;
} Line;

typedef struct Context {
	int el;
	uint32_t cid, vmid;
} Context;

typedef struct ETE {
	ARMCPU *cpu;
	uint64_t reg[NR_REGS], trb[8], trfcr[3];
	Line pmu, trbe;
	int64_t pmu_due;

	/* As of the last context synchronization event. */
	Context context;
	uint32_t tid;
	bool allowed;

	bool active;                /* the current block is traced */
	bool need_sync, need_context, need_target, need_ts, need_full_ts;
	bool decodable;             /* nothing was dropped since the last sync */
	Context sent;
	uint64_t target, address[3], ts, p0_ticks;
	uint64_t returns[RETURN_STACK];
	int nr_returns, nr_atoms;
	uint32_t atoms, since_sync;
	int64_t counted, ts_cycle;

	uint64_t page;
	uint8_t *host;
} ETE;

static ETE units[ETE_MAX_CPUS];
static struct {
	long skid, trbe_skid, ts_gap, ts_late, eager_sync, resync, terse, quantum;
} opt;
static GRand *dice;

long ete_option(const char *name, long fallback)
{
	return getenv(name) ? atol(getenv(name)) : fallback;
}

/* Time */

int64_t ete_cycles(CPUState *cs)
{
	return icount_of_cpu[cs->cpu_index] + cs->icount_budget -
		   cpu_neg(cs)->icount_decr.u16.low - cs->icount_extra;
}

/* P0 instructions end their translation block, so icount is exact here. */
static uint64_t ticks(ETE *s)
{
	CPUState *cs = CPU(s->cpu);
	int io = cs->can_do_io;
	int64_t ns;

	cs->can_do_io = 1;
	ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	cs->can_do_io = io;
	return ns / gt_cntfrq_period_ns(s->cpu) - s->cpu->env.cp15.cntvoff_el2;
}

static void stop_at(CPUState *cs, int64_t cycle)
{
	if (cycle < icount_of_cpu[cs->cpu_index] + cs->icount_budget) {
		cpu_exit(cs);
	}
}

static void set_line(ETE *s, Line *line, bool level, long skid)
{
	if (!level) {
		line->due = NEVER;
		if (line->level) {
			qemu_set_irq(line->irq, 0);
		}
	} else if (!line->level) {
		line->due = ete_cycles(CPU(s->cpu)) + g_rand_int_range(dice, 0, skid + 1);
		stop_at(CPU(s->cpu), line->due);
	}
	line->level = level;
}

void ete_pmu_irq(CPUState *cs, bool level)
{
	ETE *s = &units[cs->cpu_index];

	s->pmu.irq = s->cpu->pmu_interrupt;
	set_line(s, &s->pmu, level, opt.skid);
}

void ete_pmu_overflow_in(CPUState *cs, uint64_t cycles)
{
	ETE *s = &units[cs->cpu_index];

	s->pmu_due = MIN(s->pmu_due, ete_cycles(cs) + MIN(cycles, INT32_MAX));
	stop_at(cs, s->pmu_due);
}

/* Raise what is due. Returns how many instructions the CPU may now run. */
int64_t ete_before_run(CPUState *cs)
{
	ETE *s = &units[cs->cpu_index];
	Line *lines[] = { &s->pmu, &s->trbe };
	int64_t now = ete_cycles(cs), until = now + opt.quantum;

	qemu_mutex_lock_iothread();
	if (s->pmu_due <= now) {
		s->pmu_due = NEVER;
		arm_pmu_timer_cb(s->cpu);
	}
	for (int i = 0; i < 2; i++) {
		if (lines[i]->due <= now || (cs->halted && lines[i]->due != NEVER)) {
			lines[i]->due = NEVER;
			qemu_set_irq(lines[i]->irq, 1);
		}
		until = MIN(until, lines[i]->due);
	}
	qemu_mutex_unlock_iothread();
	return MAX(MIN(until, s->pmu_due) - now, 1);
}

/* The trace buffer, in fill mode */

static bool collecting(ETE *s)
{
	return (s->trb[TRBLIMITR] & 1) && !(s->trb[TRBSR] & TRBSR_S);
}

static void map_page(ETE *s, uint64_t page)
{
	CPUARMState *env = &s->cpu->env;
	bool vhe = arm_hcr_el2_eff(env) & HCR_E2H;
	GetPhysAddrResult result = { };
	ARMMMUFaultInfo fault = { };
	hwaddr offset, len = 4096;
	MemoryRegion *mr;

	if (get_phys_addr(env, page, MMU_DATA_STORE,
					  vhe ? ARMMMUIdx_E20_2 : ARMMMUIdx_E10_1, &result, &fault)) {
		cpu_abort(CPU(s->cpu), "TRBE: cannot write to %" PRIx64, page);
	}
	mr = address_space_translate(CPU(s->cpu)->as, result.f.phys_addr, &offset,
								 &len, true, MEMTXATTRS_UNSPECIFIED);
	s->host = (uint8_t *)memory_region_get_ram_ptr(mr) + offset;
	s->page = page;
}

static void put(ETE *s, uint8_t byte)
{
	uint64_t ptr = s->trb[TRBPTR];

	s->since_sync++;
	if (!collecting(s)) {
		s->decodable = false;
		return;
	}
	if (s->page != (ptr & ~0xfffULL)) {
		map_page(s, ptr & ~0xfffULL);
	}
	s->host[ptr & 0xfff] = byte;
	if (++s->trb[TRBPTR] == (s->trb[TRBLIMITR] & ~0xfffULL)) {
		s->trb[TRBPTR] = s->trb[TRBBASER];
		s->trb[TRBSR] |= TRBSR_FILLED | TRBSR_S | TRBSR_WRAP | TRBSR_IRQ;
		s->decodable = false;
		set_line(s, &s->trbe, true, opt.trbe_skid);
	}
}

static void put_le(ETE *s, uint64_t value, int bytes)
{
	for (; bytes--; value >>= 8) {
		put(s, value);
	}
}

/* Packets */

static void flush_atoms(ETE *s)
{
	while (s->nr_atoms) {
		int ones = MIN(cto32(s->atoms), s->nr_atoms - 1), n;

		if (ones >= 3) {
			n = MIN(ones, 23) + 1;
			put(s, 0xc0 | (n - 4) | (s->atoms >> (n - 1) & 1 ? 0 : 0x20));
		} else if (s->nr_atoms >= 5 && (s->atoms & 31) == 0x1e) {
			n = 5;
			put(s, 0xf5);
		} else if (s->nr_atoms >= 4 && (s->atoms & 15) == 0) {
			n = 4;
			put(s, 0xdd);
		} else {
			static const uint8_t header[] = { 0, 0xf6, 0xd8, 0xf8 };

			n = MIN(s->nr_atoms, 3);
			put(s, header[n] | (s->atoms & ((1 << n) - 1)));
		}
		s->atoms >>= n;
		s->nr_atoms -= n;
	}
}

static void put_context(ETE *s)
{
	const Context *c = &s->context;
	bool all = !opt.terse || s->sent.el < 0;
	bool vmid = (s->reg[CONFIGR] & CFG_VMID) && (all || c->vmid != s->sent.vmid);
	bool cid = (s->reg[CONFIGR] & CFG_CID) && (all || c->cid != s->sent.cid);

	put(s, c->el | 0x30 | vmid << 6 | cid << 7);
	put_le(s, c->vmid, vmid ? 4 : 0);
	put_le(s, c->cid, cid ? 4 : 0);
	s->sent = *c;
	s->need_context = false;
}

static void put_address(ETE *s, uint64_t to, bool context)
{
	uint64_t changed = to ^ s->address[0];
	int match = 0;

	flush_atoms(s);
	while (match < 3 && s->address[match] != to) {
		match++;
	}
	if (!context && match < 3) {
		put(s, 0x90 | match);
	} else if (!context && changed < 1 << 17) {
		put(s, 0x95);
		put(s, (to >> 2 & 0x7f) | (changed >> 9 ? 0x80 : 0));
		put_le(s, to >> 9, changed >> 9 ? 1 : 0);
	} else {
		/* After a sync, the first address is given in full. */
		bool wide = changed >> 32 || !s->address[0];

		put(s, context ? (wide ? 0x85 : 0x82) : (wide ? 0x9d : 0x9a));
		put(s, to >> 2 & 0x7f);
		put(s, to >> 9 & 0x7f);
		put_le(s, to >> 16, wide ? 6 : 2);
		if (context) {
			put_context(s);
		}
	}
	s->address[2] = s->address[1];
	s->address[1] = s->address[0];
	s->address[0] = to;
}

static void put_timestamp(ETE *s)
{
	uint64_t value = s->p0_ticks;
	uint64_t changed = s->need_full_ts ? ~0ULL : value ^ s->ts;

	flush_atoms(s);
	s->ts = value;
	s->need_ts = s->need_full_ts = false;
	s->ts_cycle = ete_cycles(CPU(s->cpu));
	put(s, 0x02);
	for (int i = 0; i < 8; i++, value >>= 7) {
		changed >>= 7;
		put(s, (value & 0x7f) | (changed ? 0x80 : 0));
		if (!changed) {
			return;
		}
	}
	put(s, value);
}

static void put_sync(ETE *s)
{
	flush_atoms(s);
	s->decodable = true;
	s->since_sync = 0;
	put_le(s, 0, 11);
	put(s, 0x80);
	put_le(s, 0x000101, 3);     /* Trace Info */
	memset(s->address, 0, sizeof(s->address));
	s->sent.el = -1;
	s->nr_returns = 0;
	s->need_sync = false;
	s->need_context = s->need_target = s->need_ts = s->need_full_ts = true;
}

/* Resources: counter 0 may count cycles, and counter 1 its zeros. */

static bool event_fires(ETE *s, unsigned event, bool zero0)
{
	uint32_t select = s->reg[RSCTLR + (event & 31)];

	if ((event & 0xff) < 2) {
		return event & 1;
	}
	return (select >> 16 & 15) == 2 &&
		   (((select & 1) && zero0) || ((select & 2) && !s->reg[CNTVR + 1]));
}

static bool run_counters(ETE *s)
{
	int64_t n = ete_cycles(CPU(s->cpu)) - s->counted;
	int64_t period = MAX(s->reg[CNTRLDVR], 1);

	s->counted += n;
	if (s->reg[CNTCTLR] != 0x10001 || !s->allowed) {
		return false;
	}
	if (n < s->reg[CNTVR]) {
		s->reg[CNTVR] -= n;
		return false;
	}
	n -= s->reg[CNTVR];
	s->reg[CNTVR] = period - n % period;
	for (n = n / period + 1; s->reg[CNTCTLR + 1] && n--;) {
		s->reg[CNTVR + 1] = s->reg[CNTVR + 1] ? s->reg[CNTVR + 1] - 1
											  : s->reg[CNTRLDVR + 1];
	}
	return true;
}

static bool view_inst(ETE *s, uint64_t pc)
{
	unsigned include = s->reg[VIIECTLR] & 15;

	if (!s->allowed || s->reg[VICTLR] >> (20 + s->context.el) & 1 ||
		!event_fires(s, s->reg[VICTLR], false)) {
		return false;
	}
	for (int i = 0; include >> i; i++) {
		if (include >> i & 1 && pc >= s->reg[ACVR + 4 * i] &&
			pc <= s->reg[ACVR + 4 * i + 2]) {
			return true;
		}
	}
	return !include;
}

/* Elements */

static void synchronize_context(ETE *s)
{
	CPUARMState *env = &s->cpu->env;
	bool vhe = arm_hcr_el2_eff(env) & HCR_E2H;
	Context c = {
		.el = arm_current_el(env),
		.cid = s->reg[CONFIGR] & CFG_CID ? env->cp15.contextidr_el[1] : 0,
		.vmid = s->reg[CONFIGR] & CFG_VMID && s->trfcr[2] & 8 ?
				env->cp15.contextidr_el[2] : 0,
	};

	s->need_context |= !!memcmp(&c, &s->context, sizeof(c));
	s->context = c;
	s->tid = env->cp15.contextidr_el[vhe ? 2 : 1];
	s->allowed = (s->reg[PRGCTLR] & 1) &&
				 s->trfcr[vhe || c.el == 2 ? 2 : 1] >> !!c.el & 1;
}

/* The address of a block is sent with its P0 element, or before a timestamp. */
static void put_target(ETE *s)
{
	if (s->need_target) {
		put_address(s, s->target, s->need_context);
	} else if (s->need_context) {
		flush_atoms(s);
		put(s, 0x81);
		put_context(s);
	}
	s->need_target = false;
}

/* A P0 element is over, and the next block starts at @pc. */
static void next_block(ETE *s, uint64_t pc, bool synchronizes)
{
	bool was_active = s->active, was_allowed = s->allowed;
	bool stamping = was_active && (s->reg[CONFIGR] & CFG_TS);
	bool zero0 = run_counters(s), asked = s->need_ts;

	if (synchronizes) {
		synchronize_context(s);
	}
	s->target = pc;
	s->active = view_inst(s, pc);

	if (was_active && !s->active) {
		/* A filter lets the target be seen; a prohibited region does not. */
		if (s->allowed && was_allowed && s->need_target) {
			put_target(s);
		}
		s->need_target = false;
		flush_atoms(s);
	}
	if (stamping) {
		s->need_ts |= synchronizes ||
			(event_fires(s, s->reg[TSCTLR], zero0) &&
			 ete_cycles(CPU(s->cpu)) - s->ts_cycle >= opt.ts_gap);
		if (s->need_ts) {
			s->p0_ticks = ticks(s);
		}
		if (opt.ts_late ? asked : s->need_ts) {
			if (s->active) {
				put_target(s);
			}
			put_timestamp(s);
		}
	}
	if (!s->active) {
		return;
	}
	if (s->need_sync || (s->reg[SYNCPR] && s->since_sync >> s->reg[SYNCPR])) {
		if (was_active) {
			put_target(s);
		}
		put_sync(s);
	}
	if (!was_active) {
		put(s, 0x04);           /* Trace On */
		s->need_target = s->need_context = true;
		s->nr_returns = 0;
	}
}

static void push_return(ETE *s, uint64_t address)
{
	if (s->nr_returns == RETURN_STACK) {
		memmove(s->returns, s->returns + 1, --s->nr_returns * sizeof(uint64_t));
	}
	s->returns[s->nr_returns++] = address;
}

void HELPER(ete_branch)(CPUARMState *env, uint64_t pc, uint64_t to, uint32_t kind)
{
	int cpu = env_cpu(env)->cpu_index;
	ETE *s = &units[cpu];
	bool synchronizes = kind == ETE_ERET || kind == ETE_ISB;

	truth_branch(cpu, s->tid, s->context.el, kind, pc, to,
				 kind == ETE_ERET ? arm_current_el(env) : s->context.el,
				 s->active && s->decodable);
	if (kind == ETE_ERET && !arm_current_el(env) && !env->xregs[30]) {
		truth_no_callers(cpu, s->tid);
	}
	if (!s->allowed && !synchronizes) {
		return;
	}
	if (s->active) {
		put_target(s);
		s->atoms |= (kind != ETE_NOT_TAKEN) << s->nr_atoms;
		if (++s->nr_atoms == 24) {
			flush_atoms(s);
		}
		if (kind == ETE_RETURN && (s->reg[CONFIGR] & CFG_RS) && s->nr_returns &&
			s->returns[s->nr_returns - 1] == to && view_inst(s, to)) {
			s->nr_returns--;
		} else if (kind >= ETE_INDIRECT && kind <= ETE_ERET) {
			s->need_target = true;
		} else if (kind == ETE_DIRECT || kind == ETE_CALL) {
			s->need_target = s->reg[CONFIGR] & CFG_BB;
		}
		if (kind == ETE_CALL || kind == ETE_INDIRECT_CALL) {
			push_return(s, pc + 4);
		}
	}
	next_block(s, to, synchronizes);
}

static int exception_type(CPUState *cs)
{
	switch (cs->exception_index) {
	case EXCP_SWI:
	case EXCP_HVC:
	case EXCP_SMC:
		return 0x2;
	case EXCP_BKPT:
		return 0x6;
	case EXCP_PREFETCH_ABORT:
		return 0xb;
	case EXCP_DATA_ABORT:
		return 0xc;
	case EXCP_IRQ:
		return 0xe;
	case EXCP_FIQ:
		return 0xf;
	default:
		return 0x3;
	}
}

void ete_exception(CPUState *cs, uint64_t from, uint64_t vector)
{
	ETE *s = &units[cs->cpu_index];

	truth_exception(cs->cpu_index, s->tid, s->context.el, from, vector,
					cs->exception_index == EXCP_IRQ, ticks(s),
					s->active && s->decodable);
	if (s->active) {
		/* At a branch's target, one address serves as both. */
		bool at_target = s->need_target && !s->need_context && s->target == from;

		if (!at_target) {
			put_target(s);
		}
		flush_atoms(s);
		put(s, 0x06);
		put(s, exception_type(cs) << 1 | (at_target ? 0x40 : 0x01));
		put_address(s, from, false);
		s->need_target = true;
		s->nr_returns = 0;
	}
	next_block(s, vector, true);
}

/* Registers */

static ETE *unit_of(CPUARMState *env)
{
	return &units[env_cpu(env)->cpu_index];
}

static int trc_number(const ARMCPRegInfo *ri)
{
	return ri->crn << 7 | ri->opc2 << 4 | ri->crm;
}

static uint64_t trc_read(CPUARMState *env, const ARMCPRegInfo *ri)
{
	static const uint32_t idr[8] = {
		0x28000ea1, 0x4100fff0, 0xc0001088, 0x01700004, 0x11170004, 0x28c709ff,
	};
	ETE *s = unit_of(env);
	int n = trc_number(ri);

	switch (n) {
	case STATR:
		return s->reg[PRGCTLR] & 1 ? 0 : 3;
	case IDR0 ... IDR0 + 7:
		return idr[n - IDR0];
	case OSLSR:
		return 0x10;
	case CLAIMSET:
		return 0xf;
	case AUTHSTATUS:
		return 0xcc;
	case DEVARCH:
		return 0x47705a13;
	default:
		return s->reg[n];
	}
}

static void trc_write(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t value)
{
	ETE *s = unit_of(env);
	int n = trc_number(ri);

	if (n == CLAIMSET || n == CLAIMCLR) {
		s->reg[CLAIMCLR] = n == CLAIMSET ? s->reg[CLAIMCLR] | (value & 0xf)
										 : s->reg[CLAIMCLR] & ~value;
		return;
	}
	if (n == PRGCTLR && (value ^ s->reg[n]) & 1) {
		if (value & 1) {
			s->need_sync = true;
			if (opt.eager_sync) {
				put_sync(s);
			}
		} else {
			flush_atoms(s);
			if (s->need_ts && !s->need_full_ts && (s->reg[CONFIGR] & CFG_TS)) {
				put_timestamp(s);
			}
			s->active = s->allowed = s->need_ts = false;
		}
	}
	if (n == CONFIGR) {
		truth_start();
	}
	s->reg[n] = value;
}

static uint64_t trb_read(CPUARMState *env, const ARMCPRegInfo *ri)
{
	return ri->opc2 == TRBIDR ? 0x26 : unit_of(env)->trb[ri->opc2];
}

static void trb_write(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t value)
{
	ETE *s = unit_of(env);
	bool was_collecting;

	flush_atoms(s);
	was_collecting = collecting(s);
	s->trb[ri->opc2] = value;
	s->page = 1;
	if (collecting(s) && !was_collecting) {
		s->decodable = false;
		s->need_sync |= opt.resync;
	}
	set_line(s, &s->trbe, s->trb[TRBSR] & TRBSR_IRQ, opt.trbe_skid);
}

static uint64_t *trfcr_of(CPUARMState *env, const ARMCPRegInfo *ri)
{
	bool host = arm_current_el(env) == 2 && (arm_hcr_el2_eff(env) & HCR_E2H);

	return &unit_of(env)->trfcr[ri->opc1 == 4 || (!ri->opc1 && host) ? 2 : 1];
}

static uint64_t trfcr_read(CPUARMState *env, const ARMCPRegInfo *ri)
{
	return *trfcr_of(env, ri);
}

static void trfcr_write(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t value)
{
	*trfcr_of(env, ri) = value;
}

static void define(ARMCPU *cpu, int op0, int op1, int crn, int crm, int op2,
				   CPReadFn *read, CPWriteFn *write)
{
	ARMCPRegInfo ri = {
		.name = "TRACE", .state = ARM_CP_STATE_AA64,
		.opc0 = op0, .opc1 = op1, .crn = crn, .crm = crm, .opc2 = op2,
		.access = op1 >= 4 ? PL2_RW : PL1_RW, .type = ARM_CP_IO | ARM_CP_NO_RAW,
		.readfn = read, .writefn = write,
	};

	define_one_arm_cp_reg(cpu, &ri);
}

void ete_connect(CPUState *cs, qemu_irq trbe_irq)
{
	units[cs->cpu_index].trbe.irq = trbe_irq;
}

/* Call this before the ID registers are defined. */
void ete_realize(CPUState *cs)
{
	ARMCPU *cpu = ARM_CPU(cs);
	ETE *s = &units[cs->cpu_index];
	uint64_t *dfr0 = &cpu->isar.id_aa64dfr0;

	assert(cs->cpu_index >= 0 && cs->cpu_index < ETE_MAX_CPUS);
	opt.skid = ete_option("MODEL_SKID", 200);
	opt.trbe_skid = ete_option("MODEL_TRBE_SKID", 200);
	opt.ts_gap = ete_option("MODEL_TS_GAP", 32);
	opt.ts_late = ete_option("MODEL_TS_LATE", 0);
	opt.eager_sync = ete_option("MODEL_EAGER_SYNC", 0);
	opt.resync = ete_option("MODEL_RESYNC", 0);
	opt.terse = ete_option("MODEL_TERSE", 0);
	opt.quantum = ete_option("MODEL_QUANTUM", 5000);
	dice = dice ?: g_rand_new_with_seed(ete_option("MODEL_SEED", 1));

	s->cpu = cpu;
	s->pmu_due = s->pmu.due = s->trbe.due = NEVER;
	s->context.el = 1;
	*dfr0 = FIELD_DP64(*dfr0, ID_AA64DFR0, TRACEVER, 1);
	*dfr0 = FIELD_DP64(*dfr0, ID_AA64DFR0, TRACEFILT, 1);
	*dfr0 = FIELD_DP64(*dfr0, ID_AA64DFR0, TRACEBUFFER, 1);

	for (int n = 0; n < NR_REGS; n++) {
		define(cpu, 2, 1, n >> 7, n & 15, n >> 4 & 7, trc_read, trc_write);
	}
	for (int n = 0; n < 8; n++) {
		define(cpu, 3, 0, 9, 11, n, trb_read, trb_write);
	}
	define(cpu, 3, 0, 1, 2, 1, trfcr_read, trfcr_write);
	define(cpu, 3, 4, 1, 2, 1, trfcr_read, trfcr_write);
	define(cpu, 3, 5, 1, 2, 1, trfcr_read, trfcr_write);
}
