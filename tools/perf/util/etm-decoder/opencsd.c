// SPDX-License-Identifier: GPL-2.0
/*
 * The OpenCSD back end. It takes the trace that the native one does not, and is
 * the reference that the native one is tested against.
 *
 * OpenCSD gets a packet only after our parser has accepted it, since some of its
 * releases crash on noise. It reports ranges of instructions, and a branch's
 * target only as the start of the next range.
 */
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>
#include <opencsd/c_api/opencsd_c_api.h>

#include "backend.h"

/* Unframed bytes carry no ID, but OpenCSD wants a legal one. */
#define ANY_TRACE_ID	0x10

/* Unless it halts at an error, OpenCSD 1.3 resets itself and goes on to use what it freed. */
#define DECODER_FLAGS	(OCSD_CREATE_FLG_FULL_DECODER | OCSD_OPFLG_PKTDEC_HALT_BAD_PKTS)

/**
 * struct etm_opencsd - a decode tree, and its walk through one chunk.
 * @next: the one for another kind of unit.
 * @tree: the library's decoder, or NULL if it refuses the unit, as with data trace.
 * @unit: what @tree was made for.
 * @flow: where the elements go.
 * @muted: elements from before this offset are already in the flow.
 * @held: the packets that OpenCSD will not report until more has executed.
 * @blind: OpenCSD's return stack has missed calls, and must not be believed.
 */
struct etm_opencsd {
	struct etm_opencsd *next;
	dcd_tree_handle_t tree;
	struct etm_unit unit;
	struct etm_flow *flow;
	size_t muted;
	struct etm_parser held;
	bool blind;
};

static uint32_t read_code(const void *data, const ocsd_vaddr_t address,
			  const ocsd_mem_space_acc_t space __maybe_unused, const uint32_t size,
			  uint8_t *buf)
{
	const struct etm_opencsd *opencsd = data;
	const struct etm_region *region = etm_flow__region(opencsd->flow, address);

	return region ? etm_region__read(region, address, buf, size) : 0;
}

/* OpenCSD keeps an ID over a reset, so it counts only if this chunk has had one. */
static void take_context(struct etm_flow *flow, const ocsd_pe_context *pe)
{
	const struct etm_context *parsed = &flow->parser.context;
	struct etm_context context = flow->context;

	context.el = pe->exception_level;
	context.aarch64 = pe->bits64;
	if (pe->ctxt_id_valid && parsed->has_cid) {
		context.cid = pe->context_id;
		context.has_cid = true;
	}
	if (pe->vmid_valid && parsed->has_vmid) {
		context.vmid = pe->vmid;
		context.has_vmid = true;
	}
	etm_flow__context(flow, &context);
}

static enum etm_insn aarch32_branch(const ocsd_generic_trace_elem *range)
{
	bool direct = range->last_i_type == OCSD_INSTR_BR;

	switch (range->last_i_subtype) {
	case OCSD_S_INSTR_BR_LINK:
		return direct ? ETM_INSN_CALL : ETM_INSN_IND_CALL;
	case OCSD_S_INSTR_V7_IMPLIED_RET:
	case OCSD_S_INSTR_V8_RET:
		return ETM_INSN_RETURN;
	case OCSD_S_INSTR_V8_ERET:
		return ETM_INSN_ERET;
	default:
		if (!direct)
			return ETM_INSN_IND_JUMP;
		return range->last_instr_cond ? ETM_INSN_COND : ETM_INSN_JUMP;
	}
}

/*
 * OpenCSD does not say where a direct branch goes, and runs through branches that
 * are newer than it is. So the range is checked against our own reading of the code.
 */
static void take_a64_range(struct etm_flow *flow, const ocsd_generic_trace_elem *range, u8 header)
{
	u64 last = range->en_addr - A64_INSN_SIZE;
	const struct etm_region *region;
	const struct etm_block *block;

	/* Other packets skip branches that were not taken. */
	if (header >= ETM_HEADER_FIRST_ATOM)
		etm_flow__run_without_atoms(flow, last);
	if (!flow->open)
		return;

	region = etm_flow__region(flow, last);
	block = etm_region__block(region, last);
	if (!block) {
		etm_flow__cut(flow, ETM_END_UNREADABLE);
		return;
	}
	etm_flow__run_to(flow, range->en_addr);
	if (etm_region__address(region, etm_block__end(block)) == range->en_addr)
		etm_flow__atom(flow, region, block, range->last_instr_exec);
}

static void take_aarch32_range(struct etm_flow *flow, const ocsd_generic_trace_elem *range,
			       u8 header)
{
	bool branch = range->last_i_type == OCSD_INSTR_BR ||
		      range->last_i_type == OCSD_INSTR_BR_INDIRECT;

	flow->insns += range->num_instr_range;
	flow->pc = range->en_addr;
	flow->last_size = range->last_instr_sz;
	if (branch && range->last_instr_exec && header != ETM_HEADER_EXCEPTION)
		etm_flow__branch(flow, aarch32_branch(range));
}

static void take_range(struct etm_flow *flow, const ocsd_generic_trace_elem *range)
{
	u8 header = flow->chunk->bytes[flow->pos];

	if (flow->state != ETM_FLOW_AT || flow->pc != range->st_addr)
		etm_flow__address(flow, range->st_addr);
	etm_flow__thumb(flow, range->isa == ocsd_isa_thumb2);
	if (!etm_flow__reserve(flow, 1) || !etm_flow__enter(flow))
		return;

	/* In A64 the flow finds its own way to an exception. */
	if (range->isa != ocsd_isa_aarch64)
		take_aarch32_range(flow, range, header);
	else if (header != ETM_HEADER_EXCEPTION)
		take_a64_range(flow, range, header);
}

static void take_unreadable(struct etm_opencsd *opencsd, u64 address)
{
	struct etm_flow *flow = opencsd->flow;

	if (flow->state != ETM_FLOW_AT)
		etm_flow__address(flow, address);
	if (etm_flow__enter(flow))
		etm_flow__cut(flow, ETM_END_UNREADABLE);
}

static void take_element(struct etm_opencsd *opencsd, const ocsd_generic_trace_elem *element)
{
	struct etm_flow *flow = opencsd->flow;

	switch (element->elem_type) {
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		if (opencsd->blind)
			etm_flow__enter(flow);
		else
			take_range(flow, element);
		break;
	case OCSD_GEN_TRC_ELEM_ADDR_NACC:
		if (!opencsd->blind)
			take_unreadable(opencsd, element->st_addr);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		if (!element->excep_ret_addr || !element->en_addr) {
			etm_flow__cut(flow, ETM_END_OFF);
			break;
		}
		/* No range came first, so the exception was taken at the target. */
		if (flow->state != ETM_FLOW_AT && !opencsd->blind)
			etm_flow__address(flow, element->en_addr);
		etm_flow__exception(flow, element->exception_number, element->en_addr);
		return;
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		take_context(flow, &element->context);
		return;
	case OCSD_GEN_TRC_ELEM_TRACE_ON:
		opencsd->blind = false;
		etm_flow__trace_on(flow);
		return;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP:
		etm_flow__timestamp(flow, element->timestamp);
		return;
	case OCSD_GEN_TRC_ELEM_SYNC_MARKER:
		etm_flow__marker(flow);
		return;
	case OCSD_GEN_TRC_ELEM_CYCLE_COUNT:
		etm_flow__cycles(flow, element->cycle_count);
		return;
	case OCSD_GEN_TRC_ELEM_MEMTRANS:
		if (element->mem_trans == OCSD_MEM_TRANS_FAIL)
			etm_flow__cut(flow, ETM_END_FILTERED);
		return;
	case OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH:
		etm_flow__cut(flow, ETM_END_FILTERED);
		return;
	case OCSD_GEN_TRC_ELEM_NO_SYNC:
		etm_flow__abandon(flow, ETM_END_DAMAGED);
		return;
	default:
		return;
	}
	opencsd->blind = flow->state == ETM_FLOW_UNKNOWN &&
			 etm_unit__has_return_stack(&opencsd->unit);
}

static ocsd_datapath_resp_t on_element(const void *data, const ocsd_trc_index_t index,
				       const uint8_t id __maybe_unused,
				       const ocsd_generic_trace_elem *element)
{
	struct etm_opencsd *opencsd = (struct etm_opencsd *)data;
	struct etm_flow *flow = opencsd->flow;
	size_t pos = flow->pos;

	if (!flow->done && index >= opencsd->muted &&
	    flow->chunk->bytes + index < flow->parser.pos) {
		flow->pos = index;
		take_element(opencsd, element);
		flow->pos = pos;
	}
	return OCSD_RESP_CONT;
}

static int create_decoder(struct etm_opencsd *opencsd)
{
	const struct etm_unit *unit = &opencsd->unit;
	ocsd_ete_cfg ete = {
		.reg_idr0 = unit->idr0,
		.reg_idr1 = unit->idr1,
		.reg_idr2 = unit->idr2,
		.reg_devarch = unit->devarch,
		.reg_configr = unit->configr,
		.reg_traceidr = ANY_TRACE_ID,
		.arch_ver = ARCH_AA64,
		.core_prof = profile_CortexA,
	};
	ocsd_etmv4_cfg etm = {
		.reg_idr0 = unit->idr0,
		.reg_idr1 = unit->idr1,
		.reg_idr2 = unit->idr2,
		.reg_configr = unit->configr,
		.reg_traceidr = ANY_TRACE_ID,
		.arch_ver = ARCH_AA64,
		.core_prof = profile_CortexA,
	};
	unsigned char id;

	if (unit->ete)
		return ocsd_dt_create_decoder(opencsd->tree, OCSD_BUILTIN_DCD_ETE,
					      DECODER_FLAGS, &ete, &id);
	return ocsd_dt_create_decoder(opencsd->tree, OCSD_BUILTIN_DCD_ETMV4I,
				      DECODER_FLAGS, &etm, &id);
}

/* Returns NULL if memory is short. OpenCSD's codes do not always say so, but errno does. */
static struct etm_opencsd *etm_opencsd__new(const struct etm_unit *unit)
{
	struct etm_opencsd *opencsd = zalloc(sizeof(*opencsd));

	if (!opencsd)
		return NULL;

	opencsd->unit = *unit;
	errno = 0;
	opencsd->tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0);
	if (opencsd->tree && !create_decoder(opencsd) &&
	    !ocsd_dt_set_gen_elem_outfn(opencsd->tree, on_element, opencsd) &&
	    !ocsd_dt_add_callback_mem_acc(opencsd->tree, 0, ~0ULL, OCSD_MEM_SPACE_ANY, read_code,
					  opencsd))
		return opencsd;

	if (!opencsd->tree || errno == ENOMEM) {
		etm_opencsd__delete(opencsd);
		return NULL;
	}
	ocsd_destroy_dcd_tree(opencsd->tree);
	opencsd->tree = NULL;
	return opencsd;
}

void etm_opencsd__delete(struct etm_opencsd *opencsd)
{
	while (opencsd) {
		struct etm_opencsd *next = opencsd->next;

		if (opencsd->tree)
			ocsd_destroy_dcd_tree(opencsd->tree);
		free(opencsd);
		opencsd = next;
	}
}

static void feed(struct etm_opencsd *opencsd, ocsd_datapath_op_t op, const u8 *from, const u8 *to)
{
	struct etm_flow *flow = opencsd->flow;
	ocsd_datapath_resp_t response;
	uint32_t used = 0;

	errno = 0;
	response = ocsd_dt_process_data(opencsd->tree, op, from - flow->chunk->bytes, to - from,
					from, &used);
	if (flow->done || (OCSD_DATA_RESP_IS_CONT(response) && !OCSD_DATA_RESP_IS_ERR(response)))
		return;
	if (errno == ENOMEM)
		etm_flow__no_memory(flow);
	else
		etm_flow__abandon(flow, ETM_END_DAMAGED);
}

/* The flow is about to break off, so it needs the held packets now, up to @end. */
static void release_held(struct etm_opencsd *opencsd, const u8 *end)
{
	struct etm_parser *held = &opencsd->held;
	struct etm_flow *flow = opencsd->flow;

	while (held->pos < end && !flow->done) {
		struct etm_packet packet;
		enum etm_packet_type type;

		flow->pos = held->pos - flow->chunk->bytes;
		type = etm_parser__next(held, &packet);
		if (type == ETM_PACKET_TRACE_ON)
			opencsd->blind = false;
		if (type != ETM_PACKET_ADDRESS || !opencsd->blind)
			etm_flow__packet(flow, held, type, &packet);
	}
	opencsd->muted = end - flow->chunk->bytes;
}

static void feed_head(struct etm_opencsd *opencsd)
{
	struct etm_flow *flow = opencsd->flow;
	const u8 *bytes = flow->chunk->bytes;
	struct etm_parser head;
	struct etm_packet packet;

	opencsd->muted = flow->parser.pos - bytes;
	feed(opencsd, OCSD_OP_RESET, bytes, bytes);

	etm_parser__init(&head, &opencsd->unit, bytes, opencsd->muted);
	for (const u8 *from = bytes; from < head.end; from = head.pos) {
		enum etm_packet_type type = etm_parser__next(&head, &packet);

		if (type <= ETM_PACKET_BAD)
			break;
		/* These would make OpenCSD wait for the next sync point. */
		if (type != ETM_PACKET_OVERFLOW && type != ETM_PACKET_DISCARD)
			feed(opencsd, OCSD_OP_DATA, from, head.pos);
	}
}

/* OpenCSD's cache of code mistakes the last word of the address space for a hit. */
static bool is_unsafe(u64 address_before, u64 address_after)
{
	return max(address_before, address_after) >= (u64)-A64_INSN_SIZE;
}

static void feed_packets(struct etm_opencsd *opencsd)
{
	struct etm_flow *flow = opencsd->flow;
	struct etm_parser *parser = &flow->parser;

	opencsd->held = *parser;
	while (!flow->done) {
		const u8 *from = parser->pos;
		struct etm_packet packet;
		u64 address = parser->address[0];
		enum etm_packet_type type = etm_parser__next(parser, &packet);

		flow->pos = from - flow->chunk->bytes;
		if (type > ETM_PACKET_BAD && is_unsafe(address, parser->address[0])) {
			etm_flow__abandon(flow, ETM_END_DAMAGED);
			return;
		}

		switch (type) {
		case ETM_PACKET_END:
		case ETM_PACKET_BAD:
			release_held(opencsd, from);
			return;
		case ETM_PACKET_OVERFLOW:
			release_held(opencsd, from);
			etm_flow__packet(flow, parser, type, &packet);
			break;
		case ETM_PACKET_DISCARD:
			release_held(opencsd, parser->pos);
			break;
		case ETM_PACKET_TRACE_ON:
			release_held(opencsd, from);
			feed(opencsd, OCSD_OP_DATA, from, parser->pos);
			break;
		case ETM_PACKET_ADDRESS:
			/* This ends the run. OpenCSD would report what follows first. */
			if (flow->state == ETM_FLOW_PENDING &&
			    (packet.new_context || flow->pending.insn == ETM_INSN_ERET))
				release_held(opencsd, parser->pos);
			fallthrough;
		case ETM_PACKET_CONTEXT:
		case ETM_PACKET_TIMESTAMP:
		case ETM_PACKET_MARKER:
		case ETM_PACKET_CYCLES:
		case ETM_PACKET_SYNC:
		case ETM_PACKET_INFO:
			feed(opencsd, OCSD_OP_DATA, from, parser->pos);
			break;
		case ETM_PACKET_NEUTRAL:
			/* OpenCSD knows padding only from ETMv4.3. */
			if (*from != ETM_HEADER_IGNORE)
				feed(opencsd, OCSD_OP_DATA, from, parser->pos);
			break;
		default:
			feed(opencsd, OCSD_OP_DATA, from, parser->pos);
			opencsd->held = *parser;
		}
	}
}

static bool same_unit(const struct etm_unit *a, const struct etm_unit *b)
{
	return a->ete == b->ete && a->configr == b->configr && a->idr0 == b->idr0 &&
	       a->idr1 == b->idr1 && a->idr2 == b->idr2 && a->devarch == b->devarch;
}

void etm_opencsd__walk(struct etm_opencsd **opencsd, struct etm_flow *flow)
{
	const struct etm_unit *unit = flow->chunk->unit;

	while (*opencsd && !same_unit(&(*opencsd)->unit, unit))
		opencsd = &(*opencsd)->next;

	*opencsd = *opencsd ?: etm_opencsd__new(unit);
	if (!*opencsd) {
		etm_flow__no_memory(flow);
		return;
	}
	if (!(*opencsd)->tree) {
		etm_flow__abandon(flow, ETM_END_DAMAGED);
		return;
	}

	(*opencsd)->flow = flow;
	(*opencsd)->blind = false;
	feed_head(*opencsd);
	feed_packets(*opencsd);
}
