// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/export/protobuf.h"
#include "tools/util/text.h"

#define HAS_LENGTH 2

void proto_bytes(struct message *message, int field, const void *bytes, size_t size)
{
	proto_varint(message, field << 3 | HAS_LENGTH);
	proto_varint(message, size);
	if (size)
		memcpy(vector_reserve(&message->bytes, size), bytes, size);
	message->bytes.count += size;
}

void proto_text(struct message *message, int field, const void *text, size_t size)
{
	const char *at = text, *end = at + size;
	char *plain;

	while (at < end && *at >= ' ' && *at <= '~' && *at != '\\')
		at++;
	plain = at < end ? escaped(text, size, "") : NULL;
	proto_bytes(message, field, plain ?: text, plain ? strlen(plain) : size);
	free(plain);
}

void proto_message(struct message *message, int field, struct message *inner)
{
	proto_bytes(message, field, inner->bytes.at, inner->bytes.count);
	free(inner->bytes.at);
}

/* It leaves one byte for the length, which is mostly enough. */
size_t proto_open(struct message *message, int field)
{
	proto_varint(message, field << 3 | HAS_LENGTH);
	proto_varint(message, 0);
	return message->bytes.count;
}

void proto_close(struct message *message, size_t opened)
{
	size_t size = message->bytes.count - opened;
	uint8_t length[VARINT_MAX];
	size_t more = put_varint(length, size) - length - 1;

	if (more) {
		vector_reserve(&message->bytes, more);
		memmove(message->bytes.at + opened + more, message->bytes.at + opened, size);
		message->bytes.count += more;
	}
	memcpy(message->bytes.at + opened - 1, length, more + 1);
}
