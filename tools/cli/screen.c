// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "tools/cli/screen.h"
#include "tools/util/util.h"

/* The other screen, no cursor and no wrapping; and the reverse. */
#define ENTER		"\033[?1049h\033[?25l\033[?7l"
#define LEAVE		"\033[?7h\033[?25h\033[?1049l"
#define PLAIN_LINES	24

static struct termios saved;
static bool taken, has_keys;

/* Safe in a signal handler. */
static void switch_terminal(bool ours)
{
	const char *codes = ours ? ENTER : LEAVE;
	struct termios mode = saved;

	if (ours) {
		mode.c_lflag &= ~(ICANON | ECHO);
		mode.c_cc[VMIN] = 0;
		mode.c_cc[VTIME] = 0;
	}
	if (has_keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &mode);
	if (write(STDOUT_FILENO, codes, strlen(codes)) < 0)
		taken = false;
}

static void on_suspend(int number)
{
	switch_terminal(false);
	raise(SIGSTOP);
	switch_terminal(true);
}

void screen_take(void)
{
	taken = isatty(STDOUT_FILENO);
	if (!taken)
		return;
	has_keys = tcgetpgrp(STDIN_FILENO) == getpgrp() && !tcgetattr(STDIN_FILENO, &saved);
	setvbuf(stdout, NULL, _IOFBF, 1 << 16);
	atexit(screen_give_back);
	signal(SIGTSTP, on_suspend);
	switch_terminal(true);
}

void screen_give_back(void)
{
	if (!taken)
		return;
	signal(SIGTSTP, SIG_DFL);
	fflush(stdout);
	switch_terminal(false);
	taken = false;
}

int screen_begin(void)
{
	struct winsize size = { 0 };

	if (taken) {
		ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
		fputs("\033[H\033[K", stdout);
	}
	return size.ws_row ?: PLAIN_LINES;
}

void screen_newline(void)
{
	fputs(taken ? "\n\033[K" : "\n", stdout);
}

void screen_end(void)
{
	fputs(taken ? "\033[J" : "\n\n", stdout);
	fflush(stdout);
}

char screen_key(void)
{
	char key;

	return taken && has_keys && read(STDIN_FILENO, &key, 1) == 1 ? key : 0;
}
