/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes probes of the trace header SR_HEADER, and lists them.
 *
 * The header is read once as any user would, and then once for each of the kernel's own
 * "stages", which say what __field() and its like stand for. The names that begin with
 * two underscores, and "entry", are the ones that those expect.
 */

/* Some have helpers for their assignments under this. */
#define CREATE_TRACE_POINTS
#include SR_HEADER
#undef CREATE_TRACE_POINTS

#pragma push_macro("DECLARE_EVENT_CLASS")
#pragma push_macro("DEFINE_EVENT")
#pragma push_macro("DEFINE_EVENT_FN")
#pragma push_macro("DEFINE_EVENT_PRINT")
#pragma push_macro("DEFINE_EVENT_CONDITION")
#pragma push_macro("DEFINE_EVENT_NOP")
#pragma push_macro("TRACE_EVENT")
#pragma push_macro("TRACE_EVENT_FN")
#pragma push_macro("TRACE_EVENT_FN_COND")
#pragma push_macro("TRACE_EVENT_CONDITION")
#pragma push_macro("TRACE_EVENT_SYSCALL")
#pragma push_macro("TRACE_EVENT_NOP")
#pragma push_macro("DECLARE_TRACE")
#pragma push_macro("DECLARE_TRACE_CONDITION")
#undef DECLARE_EVENT_CLASS
#undef DEFINE_EVENT
#undef DEFINE_EVENT_FN
#undef DEFINE_EVENT_PRINT
#undef DEFINE_EVENT_CONDITION
#undef DEFINE_EVENT_NOP
#undef TRACE_EVENT
#undef TRACE_EVENT_FN
#undef TRACE_EVENT_FN_COND
#undef TRACE_EVENT_CONDITION
#undef TRACE_EVENT_SYSCALL
#undef TRACE_EVENT_NOP
#undef DECLARE_TRACE
#undef DECLARE_TRACE_CONDITION
#undef TP_STRUCT__entry
#undef TP_fast_assign

/*
 * Every way to declare one comes down to SR_CLASS() and SR_EVENT(). A condition is the tracepoint's
 * to test.
 */
#define DECLARE_EVENT_CLASS(class, proto, args, fields, assign, print) \
	SR_UNLESS(SR_SKIP_##class, \
		  SR_CLASS(class, PARAMS(proto), PARAMS(args), PARAMS(fields), PARAMS(assign)))
#define DEFINE_EVENT(class, name, ...)		SR_UNLESS(SR_SKIP_##class, SR_EVENT(class, name))
#define DEFINE_EVENT_FN(class, name, ...)	DEFINE_EVENT(class, name)
#define DEFINE_EVENT_PRINT(class, name, ...)	DEFINE_EVENT(class, name)
#define DEFINE_EVENT_CONDITION(class, name, ...) DEFINE_EVENT(class, name)
#define TRACE_EVENT(name, proto, args, fields, assign, ...) \
	DECLARE_EVENT_CLASS(name, PARAMS(proto), PARAMS(args), PARAMS(fields), PARAMS(assign), \
			    unused); \
	DEFINE_EVENT(name, name)
#define TRACE_EVENT_FN(name, proto, args, fields, assign, ...) \
	TRACE_EVENT(name, PARAMS(proto), PARAMS(args), PARAMS(fields), PARAMS(assign))
#define TRACE_EVENT_SYSCALL TRACE_EVENT_FN
#define TRACE_EVENT_CONDITION(name, proto, args, condition, fields, assign, ...) \
	TRACE_EVENT(name, PARAMS(proto), PARAMS(args), PARAMS(fields), PARAMS(assign))
#define TRACE_EVENT_FN_COND TRACE_EVENT_CONDITION
#define DEFINE_EVENT_NOP(...)
#define TRACE_EVENT_NOP(...)
#define DECLARE_TRACE(...)
#define DECLARE_TRACE_CONDITION(...)
#define TP_STRUCT__entry(...)			__VA_ARGS__
#define TP_fast_assign(...)			__VA_ARGS__
#define TRACE_HEADER_MULTI_READ
#define SR_EVENT(class, name)

/* The record. */
#include <trace/stages/stage1_struct_define.h>
#define SR_CLASS(class, proto, args, fields, assign) \
	struct sr_record_##class { struct trace_entry ent; fields char __data[]; };
#include SR_HEADER
#undef SR_CLASS

/* Where its strings and dynamic arrays are. */
#include <trace/stages/stage2_data_offsets.h>
#define SR_CLASS(class, proto, args, fields, assign) struct sr_offsets_##class { fields };
#include SR_HEADER
#undef SR_CLASS

/* This stage gives the event's layout, to compare with the running kernel's. */
#include <trace/stages/stage3_trace_output.h>
#include <trace/stages/stage4_event_fields.h>
#define SR_CLASS(class, proto, args, fields, assign) \
	static const struct trace_event_fields sr_fields_##class[] = { fields { } };
#include SR_HEADER
#undef SR_CLASS

/* Working those places out. */
#include <trace/stages/stage5_get_offsets.h>
#define SR_CLASS(class, proto, args, fields, assign) \
	static __always_inline int sr_measure_##class(struct sr_offsets_##class *__data_offsets, \
						      proto) \
	{ \
		struct sr_record_##class __maybe_unused *entry; \
		int __data_size = 0, __maybe_unused __item_length; \
\
		fields; \
		return __data_size; \
	}
#include SR_HEADER
#undef SR_CLASS

/* The probe. Its record starts as zeroes, since some events leave fields unassigned. */
#include <trace/stages/stage6_event_callback.h>
#define SR_CLASS(class, proto, args, fields, assign) \
	static void sr_probe_##class(void *__source, proto) \
	{ \
		enum { __is_small = !sizeof(struct sr_offsets_##class) && \
				    sizeof(struct sr_record_##class) <= SR_NATIVE_SMALL }; \
		u64 __room[__is_small ? \
			   DIV_ROUND_UP(sizeof(struct sr_record_##class), sizeof(u64)) : 1]; \
		struct sr_offsets_##class __data_offsets; \
		struct sr_record_##class *entry; \
		size_t __size; \
\
		SR_IF(SR_TAKES_CACHE_##class, \
			struct kmem_cache __cache = sr_view_cache(s); s = &__cache;) \
		preempt_disable_notrace(); \
		__size = ALIGN(sizeof(*entry) + (u32)sr_measure_##class(&__data_offsets, args), \
			       sizeof(u32)); \
		entry = __is_small ? sr_zeroed(__room, ARRAY_SIZE(__room)) : \
				     sr_native_reserve(__source, __size); \
		if (entry) { \
			fields \
			{ assign; } \
			sr_native_hit(__source, entry, __size, _RET_IP_, \
				      __builtin_frame_address(0)); \
			if (!__is_small) \
				sr_native_release(); \
		} \
		preempt_enable_notrace(); \
	} \
	static const struct sr_native_class sr_class_##class = { \
		sr_probe_##class, sr_fields_##class \
	};
#include SR_HEADER
#undef SR_CLASS

/*
 * Headers end their events with semicolons, so they cannot be read into an array. Entries lie side
 * by side instead.
 */
#undef SR_EVENT
#define SR_CLASS(...)
#define SR_EVENT(class, name) \
	static const struct sr_native_event sr_event_##name SR_LISTED = { \
		__stringify(TRACE_SYSTEM), #name, &sr_class_##class \
	};
#include SR_HEADER

#undef SR_CLASS
#undef SR_EVENT
#undef SR_HEADER
#undef TRACE_HEADER_MULTI_READ
#pragma pop_macro("DECLARE_EVENT_CLASS")
#pragma pop_macro("DEFINE_EVENT")
#pragma pop_macro("DEFINE_EVENT_FN")
#pragma pop_macro("DEFINE_EVENT_PRINT")
#pragma pop_macro("DEFINE_EVENT_CONDITION")
#pragma pop_macro("DEFINE_EVENT_NOP")
#pragma pop_macro("TRACE_EVENT")
#pragma pop_macro("TRACE_EVENT_FN")
#pragma pop_macro("TRACE_EVENT_FN_COND")
#pragma pop_macro("TRACE_EVENT_CONDITION")
#pragma pop_macro("TRACE_EVENT_SYSCALL")
#pragma pop_macro("TRACE_EVENT_NOP")
#pragma pop_macro("DECLARE_TRACE")
#pragma pop_macro("DECLARE_TRACE_CONDITION")
