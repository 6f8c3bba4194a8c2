/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two back ends. Each reads the packets from the flow's parser to its end and
 * tells the flow what ran. A bad packet stops it, and the parser is left there.
 * Private to the decoder.
 */
#ifndef __PERF_ETM_BACKEND_H
#define __PERF_ETM_BACKEND_H

#include "flow.h"

/*
 * What Linux on Arm cores produces: AArch64. Returns the type of the
 * packet that stopped it, which for anything else is FOREIGN.
 */
enum etm_packet_type etm_native__walk(struct etm_flow *flow, struct etm_phrases *phrases);

/* Everything. *@opencsd is a list that starts empty, and gains a decoder for each kind of unit. */
void etm_opencsd__walk(struct etm_opencsd **opencsd, struct etm_flow *flow);
void etm_opencsd__delete(struct etm_opencsd *opencsd);

#endif /* __PERF_ETM_BACKEND_H */
