/* SPDX-License-Identifier: GPL-2.0-only */
/* The terminal as one screen that is redrawn in place, and given back as it was. */
#ifndef CLI_SCREEN_H
#define CLI_SCREEN_H

/* Does nothing unless standard output is a terminal; then frames just follow one another. */
void screen_take(void);
/* Also happens at exit, and for as long as we are suspended. */
void screen_give_back(void);

/* Starts a frame, and returns how many lines it may have. Long lines are clipped. */
int screen_begin(void);
void screen_newline(void);
void screen_end(void);

/* Returns a key that was pressed, or 0. */
char screen_key(void);

#endif
