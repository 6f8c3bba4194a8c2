// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "cpu.h"
#include "component.h"
#include "etr.h"
#include "formatter.h"
#include "intake.h"

/* Registers, by their offset over 4. */
enum {
	RSZ		= 0x004 / 4,
	STS		= 0x00c / 4,
	RRP		= 0x014 / 4,
	RWP		= 0x018 / 4,
	CTL		= 0x020 / 4,
	RRPHI		= 0x038 / 4,
	RWPHI		= 0x03c / 4,
	DBALO		= 0x118 / 4,
	DBAHI		= 0x11c / 4,
	FFCR		= 0x304 / 4,
};

#define STS_FULL		BIT(0)
#define STS_READY		BIT(2)
#define CTL_CAPTURE		BIT(0)
#define FFCR_FLUSH		BIT(6)
#define FFCR_STOP_ON_FLUSH	BIT(12)
#define PID_ETR			0x000bb9e8
#define DEVTYPE_BUFFER		0x21
#define DEVID_ETR		(1 << 6)
#define DEVID_64_BIT_BUS	(3 << 8)
#define DEVID_NO_SCATTER_GATHER	BIT(24)

struct etr {
	struct component component;
	struct port port;
	struct formatter formatter;
	struct intake intake;
	uint32_t reg[COMPONENT_SIZE / 4];
	bool running;
};

static uint64_t get_pointer(const struct etr *e, int low, int high)
{
	return (uint64_t)e->reg[high] << 32 | e->reg[low];
}

static void set_pointer(struct etr *e, int low, int high, uint64_t address)
{
	e->reg[low] = address;
	e->reg[high] = address >> 32;
}

static void write_frame(struct formatter *f)
{
	struct etr *e = container_of(f, struct etr, formatter);
	uint64_t base = get_pointer(e, DBALO, DBAHI), at = get_pointer(e, RWP, RWPHI);

	cpu_physical_memory_write(at, f->frame, FRAME_SIZE);
	intake_add(&e->intake, f->frame, FRAME_SIZE);
	at += FRAME_SIZE;
	if (at == base + 4ULL * e->reg[RSZ]) {
		at = base;
		e->reg[STS] |= STS_FULL;
	}
	set_pointer(e, RWP, RWPHI, at);
	/* The read pointer stays at the oldest frame. */
	if (e->reg[STS] & STS_FULL)
		set_pointer(e, RRP, RRPHI, at);
}

static bool etr_put(struct port *port, uint8_t trace_id, uint8_t byte)
{
	struct etr *e = container_of(port, struct etr, port);

	if (e->running)
		formatter_put(&e->formatter, trace_id, byte);
	return e->running;
}

/* The pointers stay as they are, for the driver to read and to reset. */
static void stop(struct etr *e)
{
	formatter_flush(&e->formatter);
	intake_stop(&e->intake);
	e->running = false;
}

static uint64_t etr_read(struct component *c, unsigned int reg)
{
	const struct etr *e = container_of(c, struct etr, component);

	if (reg == STS)
		return (e->reg[STS] & STS_FULL) | (e->running ? 0 : STS_READY);
	return e->reg[reg];
}

static void etr_write(struct component *c, unsigned int reg, uint64_t value)
{
	struct etr *e = container_of(c, struct etr, component);

	e->reg[reg] = value;
	if (reg == CTL) {
		/*
		 * After a pause, tmc_update_etr_buffer() restarts a stopped ETR
		 * without clearing the bit first. The model takes it at its word.
		 */
		if (value & CTL_CAPTURE)
			e->running = true;
		else
			stop(e);
	} else if (reg == FFCR && value & FFCR_FLUSH) {
		/* Nothing waits on the way here, so a flush is over at once. */
		e->reg[FFCR] &= ~FFCR_FLUSH;
		if (value & FFCR_STOP_ON_FLUSH)
			stop(e);
	}
}

struct port *etr_create(uint64_t base)
{
	struct etr *e = g_new0(struct etr, 1);

	e->component = (struct component) {
		.peripheral_id = PID_ETR,
		.devid = DEVID_ETR | DEVID_64_BIT_BUS | DEVID_NO_SCATTER_GATHER,
		.devtype = DEVTYPE_BUFFER,
		.read = etr_read,
		.write = etr_write,
	};
	intake_init(&e->intake, 0);
	e->port = (struct port) { etr_put, &e->intake };
	e->formatter.emit = write_frame;
	component_map(&e->component, "etr", base);
	return &e->port;
}
