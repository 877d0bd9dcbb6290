/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names from a trace can hold any bytes. These write them so that they stay one
 * item of plain text: controls and broken UTF-8 come out as \xNN.
 */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <stdio.h>

void put_text(FILE *out, const char *text);
/* Also escapes the ASCII characters in @special. */
void put_escaped(FILE *out, const char *text, size_t size, const char *special);
/* A JSON string, quotes included. */
void put_json(FILE *out, const char *text);
/* One that is also safe inside an HTML script element, and reads as put_text() would print it. */
void put_json_in_html(FILE *out, const char *text);
/* What put_escaped() would write, in memory that the caller frees. */
char *escaped(const char *text, size_t size, const char *special);
void put_json_bytes(FILE *out, const char *text, size_t size);

#endif
