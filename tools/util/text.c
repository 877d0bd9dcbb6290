// SPDX-License-Identifier: GPL-2.0-only
#include "tools/util/text.h"
#include "tools/util/util.h"

size_t utf8_decode(const char *start, size_t size, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *text = (const unsigned char *)start;
	size_t length = 2 + (*text >= 0xe0) + (*text >= 0xf0);

	*code = *text;
	if (*text < 0x80)
		return 1;
	if (*text < 0xc0 || *text > 0xf4 || length > size)
		return 0;
	*code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

/* Controls, line separators, and the marks that reverse the text around them. */
static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

size_t put_plain(FILE *out, const char *text, size_t size, const char *special)
{
	size_t run = 0, length;
	uint32_t code;

	while (run < size) {
		length = utf8_decode(text + run, size - run, &code);
		if (!length || is_control(code) ||
		    (code < 'a' && *special && strchr(special, code)))
			break;
		run += length;
	}
	fwrite_unlocked(text, 1, run, out);
	return run;
}

void put_escaped(FILE *out, const char *text, size_t size, const char *special)
{
	for (size_t i = 0; (i += put_plain(out, text + i, size - i, special)) < size; i++)
		fprintf(out, "\\x%02x", (unsigned char)text[i]);
}

void put_text(FILE *out, const char *text)
{
	put_escaped(out, text, strlen(text), "");
}

char *escaped(const char *text, size_t size, const char *special)
{
	char *result;
	size_t length;
	FILE *out = open_memstream(&result, &length);

	if (out)
		put_escaped(out, text, size, special);
	if (!out || fclose(out))
		xmalloc_failed(size);
	return result;
}
