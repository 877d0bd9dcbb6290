// SPDX-License-Identifier: GPL-2.0-only
// Calls getppid three calls deep.
function top() { return process.ppid + 1; }
function storey() { return top() + 1; }
function base() { return storey() + 1; }

for (let i = 0; i < 20; i++)
	base();
