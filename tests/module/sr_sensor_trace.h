/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM sr_sensor

#if !defined(SR_SENSOR_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define SR_SENSOR_TRACE_H

#include <linux/tracepoint.h>

TRACE_EVENT(sensor_state,
	    TP_PROTO(int state),
	    TP_ARGS(state),
	    TP_STRUCT__entry(__field(int, state)),
	    TP_fast_assign(__entry->state = state;),
	    TP_printk("state=%d", __entry->state)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH tests/module
#define TRACE_INCLUDE_FILE sr_sensor_trace
#include <trace/define_trace.h>
