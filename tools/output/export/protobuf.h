/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing protocol buffers: the two wire types that pprof and Perfetto need. */
#ifndef OUTPUT_EXPORT_PROTOBUF_H
#define OUTPUT_EXPORT_PROTOBUF_H

#include "tools/util/util.h"

/* All zeroes is an empty one. */
struct message {
	VECTOR(uint8_t) bytes;
};

static inline void proto_varint(struct message *message, uint64_t value)
{
	uint8_t *at = vector_reserve(&message->bytes, VARINT_MAX);

	message->bytes.count += put_varint(at, value) - at;
}

static inline void proto_number(struct message *message, int field, uint64_t value)
{
	proto_varint(message, field << 3);
	proto_varint(message, value);
}

void proto_bytes(struct message *message, int field, const void *bytes, size_t size);
/* As plain text, whatever the bytes are. */
void proto_text(struct message *message, int field, const void *text, size_t size);
/* Frees @inner. */
void proto_message(struct message *message, int field, struct message *inner);
/* These two write an inner message in place. It is whatever is added between them. */
size_t proto_open(struct message *message, int field);
void proto_close(struct message *message, size_t opened);

#endif
