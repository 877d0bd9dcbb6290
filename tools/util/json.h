/* SPDX-License-Identifier: GPL-2.0-only */
/* The one JSON writer. It places the commas, and keeps any name from a trace plain text. */
#ifndef UTIL_JSON_H
#define UTIL_JSON_H

#include "tools/util/util.h"

/* Set @out and perhaps @is_in_html, and leave the rest zero. */
struct json {
	FILE *out;
	bool is_in_html;		/* it is compact, and safe inside a script element */
	bool needs_comma;
	bool needs_break;
	int indent;
};

/* Each of these writes one value. @key is its name in an object, and otherwise NULL. */
void json_string(struct json *json, const char *key, const char *text);
void json_bytes(struct json *json, const char *key, const char *text, size_t size);
void json_uint(struct json *json, const char *key, uint64_t value);
void json_int(struct json *json, const char *key, int64_t value);
/* Writes @ns as milliseconds. */
void json_ms(struct json *json, const char *key, uint64_t ns);
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);
/* Writes a string such as "0x1f", since jq and JavaScript round numbers to 53 bits. */
void json_hex(struct json *json, const char *key, uint64_t value);

void json_object(struct json *json, const char *key);
void json_object_end(struct json *json);
void json_array(struct json *json, const char *key);
void json_array_end(struct json *json);

/* The next value begins a line of its own. */
void json_break(struct json *json, int indent);
/* Ends the line after a whole document. Another may follow. */
void json_finish(struct json *json);

#endif
