/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names from a trace can hold any bytes. These write them so that they stay one
 * item of plain text: controls and broken UTF-8 come out as \xNN.
 */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <stdint.h>
#include <stdio.h>

void put_text(FILE *out, const char *text);
/* Works as put_text() does, and also escapes the ASCII characters in @special. */
void put_escaped(FILE *out, const char *text, size_t size, const char *special);
/* Returns what put_escaped() would write, in memory that the caller frees. */
char *escaped(const char *text, size_t size, const char *special);

/* Writes the start of @text, as far as it needs no escape. Returns how long that was. */
size_t put_plain(FILE *out, const char *text, size_t size, const char *special);
/* Returns the length of the UTF-8 sequence at @text, or 0 if there is none. */
size_t utf8_decode(const char *text, size_t size, uint32_t *code);

#endif
