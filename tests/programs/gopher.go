// SPDX-License-Identifier: GPL-2.0-only

// Makes a system call, and then keeps busy, in functions that have no frame.
package main

import (
	"syscall"
	"time"
)

var total int

//go:noinline
func asks() { total += syscall.Getppid() }

//go:noinline
func counts(n int) int {
	for i := 0; i < 100000; i++ {
		n += i ^ n>>3
	}
	return n
}

//go:noinline
func works() { total += counts(total) }

func main() {
	asks()
	for start := time.Now(); time.Since(start) < time.Second; {
		works()
	}
}
