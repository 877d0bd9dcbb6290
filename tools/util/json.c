// SPDX-License-Identifier: GPL-2.0-only
#include "tools/util/json.h"
#include "tools/util/text.h"

static void put_string(FILE *out, const char *text, size_t size)
{
	putc_unlocked('"', out);
	for (size_t i = 0; (i += put_plain(out, text + i, size - i, "\"\\")) < size;) {
		uint32_t code;
		size_t length = utf8_decode(text + i, size - i, &code);

		if (!length)
			fprintf(out, "\\\\x%02x", (unsigned char)text[i]);
		else if (code == '"' || code == '\\')
			fprintf(out, "\\%c", code);
		else
			fprintf(out, "\\u%04x", code);
		i += length ?: 1;
	}
	putc_unlocked('"', out);
}

/* The page shows the string as it is, so controls are spelt out as put_text() spells them. */
static void put_string_in_html(FILE *out, const char *text, size_t size)
{
	char *plain = escaped(text, size, "");

	putc_unlocked('"', out);
	for (const char *c = plain; *c; c++) {
		if (strchr("\"\\<", *c))
			fprintf(out, "\\u%04x", *c);
		else
			putc_unlocked(*c, out);
	}
	putc_unlocked('"', out);
	free(plain);
}

static void begin_value(struct json *json, const char *key)
{
	if (json->needs_comma)
		putc_unlocked(',', json->out);
	if (json->needs_break)
		fprintf(json->out, "\n%*s", json->indent, "");
	else if (json->needs_comma && !json->is_in_html)
		putc_unlocked(' ', json->out);
	if (key) {
		put_string(json->out, key, strlen(key));
		fputs_unlocked(json->is_in_html ? ":" : ": ", json->out);
	}
	json->needs_comma = true;
	json->needs_break = false;
}

void json_bytes(struct json *json, const char *key, const char *text, size_t size)
{
	begin_value(json, key);
	if (json->is_in_html)
		put_string_in_html(json->out, text, size);
	else
		put_string(json->out, text, size);
}

void json_string(struct json *json, const char *key, const char *text)
{
	json_bytes(json, key, text, strlen(text));
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	fprintf(json->out, "%" PRIu64, value);
}

void json_int(struct json *json, const char *key, int64_t value)
{
	begin_value(json, key);
	fprintf(json->out, "%" PRId64, value);
}

void json_ms(struct json *json, const char *key, uint64_t ns)
{
	begin_value(json, key);
	fprintf(json->out, "%" PRIu64 ".%06" PRIu64, ns / 1000000, ns % 1000000);
}

void json_bool(struct json *json, const char *key, bool value)
{
	begin_value(json, key);
	fputs_unlocked(value ? "true" : "false", json->out);
}

void json_null(struct json *json, const char *key)
{
	begin_value(json, key);
	fputs_unlocked("null", json->out);
}

void json_hex(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	fprintf(json->out, "\"0x%" PRIx64 "\"", value);
}

static void put_bracket(struct json *json, char bracket, bool closes)
{
	putc_unlocked(bracket, json->out);
	json->needs_comma = closes;
}

void json_object(struct json *json, const char *key)
{
	begin_value(json, key);
	put_bracket(json, '{', false);
}

void json_object_end(struct json *json)
{
	put_bracket(json, '}', true);
}

void json_array(struct json *json, const char *key)
{
	begin_value(json, key);
	put_bracket(json, '[', false);
}

void json_array_end(struct json *json)
{
	put_bracket(json, ']', true);
}

void json_break(struct json *json, int indent)
{
	json->needs_break = true;
	json->indent = indent;
}

void json_finish(struct json *json)
{
	putc_unlocked('\n', json->out);
	json->needs_comma = false;
}
