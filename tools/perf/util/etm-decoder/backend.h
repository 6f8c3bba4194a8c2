/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two back ends. Each reads the packets from the flow's parser to its end and
 * tells the flow what ran. Private to the decoder.
 */
#ifndef __PERF_ETM_BACKEND_H
#define __PERF_ETM_BACKEND_H

#include "flow.h"

/*
 * Both return the type of the packet that stopped them, and leave the parser at
 * it: END, BAD, or from the native one, FOREIGN.
 */

/* What Linux on Arm cores produces: AArch64, with no speculation. */
enum etm_packet_type etm_native__walk(struct etm_flow *flow);

/* Everything. *@opencsd is a list that starts empty, and gains a decoder for each kind of unit. */
enum etm_packet_type etm_opencsd__walk(struct etm_opencsd **opencsd, struct etm_flow *flow);
void etm_opencsd__delete(struct etm_opencsd *opencsd);

#endif /* __PERF_ETM_BACKEND_H */
