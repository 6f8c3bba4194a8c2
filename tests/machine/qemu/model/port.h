/* SPDX-License-Identifier: GPL-2.0 */
/* Where trace bytes go: the input of a sink or of a funnel, which embeds one of these. */
#ifndef MODEL_PORT_H
#define MODEL_PORT_H

struct intake;

struct port {
	/* Returns false if the byte was dropped. */
	bool (*put)(struct port *port, uint8_t trace_id, uint8_t byte);
	const struct intake *intake;	/* of the sink at the end */
};

#endif
