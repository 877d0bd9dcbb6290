/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM sr_test

#if !defined(SR_TEST_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define SR_TEST_TRACE_H

#include <linux/tracepoint.h>

TRACE_EVENT(sr_test_event,
	    TP_PROTO(int number, const char *text),
	    TP_ARGS(number, text),
	    TP_STRUCT__entry(__field(int, number)
			     __array(s16, pair, 2)
			     __dynamic_array(char, text, strlen(text) + 1)),
	    TP_fast_assign(__entry->number = number;
			   __entry->pair[0] = -1;
			   __entry->pair[1] = 2;
			   memcpy(__get_dynamic_array(text), text, strlen(text) + 1);),
	    TP_printk("number=%d text=%s", __entry->number, __get_str(text))
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH tests/module
#define TRACE_INCLUDE_FILE sr_test_trace
#include <trace/define_trace.h>
