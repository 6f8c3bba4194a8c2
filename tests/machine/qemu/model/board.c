// SPDX-License-Identifier: GPL-2.0
/*
 * The two boards: their devices, wiring and device tree.
 *
 * trbe: as from Armv9. Each CPU has an ETE, which stamps the trace from the
 *       CPU's virtual counter, and a TRBE.
 * etr:  as before Armv8.4. Each CPU has an ETMv4, which stamps the trace from a
 *       counter that software cannot read. They share a funnel and an ETR.
 */
#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "cpu.h"
#include "hw/arm/fdt.h"
#include "sysemu/device_tree.h"
#include "component.h"
#include "cycles.h"
#include "etr.h"
#include "funnel.h"
#include "settings.h"
#include "trbe.h"
#include "unit.h"

/* A hole in the memory map of "virt". */
#define ETR_BASE	0x0b000000
#define FUNNEL_BASE	0x0b010000
#define ETM_BASE(cpu)	(0x0b100000 + 0x10000 * (cpu))

static bool board_is(const char *name)
{
	return !strcmp(settings.board, name);
}

void model_realize_cpu(CPUState *cs)
{
	struct unit *u = &units[cs->cpu_index];

	settings_read();
	if (!board_is("trbe") && !board_is("etr")) {
		error_report("MODEL_BOARD must be trbe or etr");
		exit(EXIT_FAILURE);
	}
	if (cs->cpu_index >= MODEL_MAX_CPUS) {
		error_report("The model has at most %d CPUs", MODEL_MAX_CPUS);
		exit(EXIT_FAILURE);
	}

	cycles_init(cs);
	u->cs = cs;
	if (board_is("trbe")) {
		unit_define_ete(u);
		u->packets.port = trbe_create(cs);
	}
}

void model_connect_cpu(CPUState *cs, qemu_irq trbe_irq)
{
	late_irq_connect(cs, LATE_IRQ_PMU, ARM_CPU(cs)->pmu_interrupt, settings.skid);
	late_irq_connect(cs, LATE_IRQ_TRBE, trbe_irq, settings.trbe_skid);
}

static void set_cpu(void *fdt, const char *node, CPUState *cs)
{
	g_autofree char *cpu = g_strdup_printf("/cpus/cpu@%d", cs->cpu_index);

	qemu_fdt_setprop_phandle(fdt, node, "cpu", cpu);
}

static void create_trbe_board(void *fdt)
{
	CPUState *cs;

	CPU_FOREACH(cs) {
		g_autofree char *ete = g_strdup_printf("/ete-%d", cs->cpu_index);

		qemu_fdt_add_subnode(fdt, ete);
		qemu_fdt_setprop_string(fdt, ete, "compatible", "arm,embedded-trace-extension");
		set_cpu(fdt, ete, cs);
	}
	qemu_fdt_add_subnode(fdt, "/trbe");
	qemu_fdt_setprop_string(fdt, "/trbe", "compatible", "arm,trace-buffer-extension");
	qemu_fdt_setprop_cells(fdt, "/trbe", "interrupts", GIC_FDT_IRQ_TYPE_PPI, MODEL_TRBE_PPI,
			       GIC_FDT_IRQ_FLAGS_LEVEL_HI);
}

/* Returns the path of the new node, for the caller to free. */
static char *add_component(void *fdt, const char *kind, uint32_t base, uint32_t clock)
{
	g_autofree char *binding = g_strdup_printf("arm,coresight-%s", kind);
	char *node = g_strdup_printf("/%s@%x", kind, base);

	qemu_fdt_add_subnode(fdt, node);
	qemu_fdt_setprop_string_array(fdt, node, "compatible",
				      (char *[]) { binding, (char *)"arm,primecell" }, 2);
	qemu_fdt_setprop_cells(fdt, node, "reg", 0, base, 0, COMPONENT_SIZE);
	qemu_fdt_setprop_cell(fdt, node, "clocks", clock);
	qemu_fdt_setprop_string(fdt, node, "clock-names", "apb_pclk");
	return node;
}

static void add_endpoint(void *fdt, const char *node, const char *side, int number,
			 uint32_t phandle, uint32_t remote)
{
	g_autofree char *ports = g_strdup_printf("%s/%s-ports", node, side);
	g_autofree char *port = g_strdup_printf("%s/port@%d", ports, number);
	g_autofree char *endpoint = g_strdup_printf("%s/endpoint", port);

	qemu_fdt_add_path(fdt, endpoint);
	qemu_fdt_setprop_cell(fdt, ports, "#address-cells", 1);
	qemu_fdt_setprop_cell(fdt, ports, "#size-cells", 0);
	qemu_fdt_setprop_cell(fdt, port, "reg", number);
	qemu_fdt_setprop_cell(fdt, endpoint, "phandle", phandle);
	qemu_fdt_setprop_cell(fdt, endpoint, "remote-endpoint", remote);
}

static void add_link(void *fdt, const char *from, const char *to, int input)
{
	uint32_t out = qemu_fdt_alloc_phandle(fdt), in = qemu_fdt_alloc_phandle(fdt);

	add_endpoint(fdt, from, "out", 0, out, in);
	add_endpoint(fdt, to, "in", input, in, out);
}

static void create_etr_board(void *fdt, uint32_t clock)
{
	g_autofree char *etr_node = add_component(fdt, "tmc", ETR_BASE, clock);
	g_autofree char *funnel_node = add_component(fdt, "dynamic-funnel", FUNNEL_BASE, clock);
	struct funnel *funnel = funnel_create(FUNNEL_BASE, etr_create(ETR_BASE));
	CPUState *cs;

	add_link(fdt, funnel_node, etr_node, 0);
	CPU_FOREACH(cs) {
		int cpu = cs->cpu_index;
		g_autofree char *etm_node = add_component(fdt, "etm4x", ETM_BASE(cpu), clock);

		unit_map_etm(&units[cpu], ETM_BASE(cpu));
		units[cpu].packets.port = funnel_input(funnel, cpu);
		set_cpu(fdt, etm_node, cs);
		add_link(fdt, etm_node, funnel_node, cpu);
	}
}

void model_create_board(void *fdt, uint32_t clock_phandle)
{
	if (board_is("trbe"))
		create_trbe_board(fdt);
	else
		create_etr_board(fdt, clock_phandle);
}
