// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "cpu.h"
#include "component.h"
#include "funnel.h"

/* The low bits of this register open the inputs. */
#define FUNCTL		0
#define PID_FUNNEL	0x000bb9eb
#define DEVTYPE_FUNNEL	0x12

struct input {
	struct port port;
	struct funnel *funnel;
};

struct funnel {
	struct component component;
	struct input inputs[FUNNEL_INPUTS];
	struct port *output;
	uint32_t control;
};

static bool funnel_put(struct port *port, uint8_t trace_id, uint8_t byte)
{
	struct input *input = container_of(port, struct input, port);
	struct funnel *f = input->funnel;

	return f->control & BIT(input - f->inputs) && f->output->put(f->output, trace_id, byte);
}

static uint64_t funnel_read(struct component *c, unsigned int reg)
{
	return reg == FUNCTL ? container_of(c, struct funnel, component)->control : 0;
}

static void funnel_write(struct component *c, unsigned int reg, uint64_t value)
{
	if (reg == FUNCTL)
		container_of(c, struct funnel, component)->control = value;
}

struct funnel *funnel_create(uint64_t base, struct port *output)
{
	struct funnel *f = g_new0(struct funnel, 1);

	f->component = (struct component) {
		.peripheral_id = PID_FUNNEL,
		.devid = FUNNEL_INPUTS,
		.devtype = DEVTYPE_FUNNEL,
		.read = funnel_read,
		.write = funnel_write,
	};
	f->output = output;
	for (int i = 0; i < FUNNEL_INPUTS; i++)
		f->inputs[i] = (struct input) { .port = { funnel_put, output->intake }, .funnel = f };

	component_map(&f->component, "funnel", base);
	return f;
}

struct port *funnel_input(struct funnel *funnel, int number)
{
	assert(number < FUNNEL_INPUTS);
	return &funnel->inputs[number].port;
}
