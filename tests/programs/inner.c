// SPDX-License-Identifier: GPL-2.0-only
/* A library of one function, which needs no loader. */
void archived(void (*call)(void))
{
	call();
}
