// SPDX-License-Identifier: GPL-2.0-only

// Makes a system call, and then keeps busy unless it has an argument, in functions that have no frame.
package main

import (
	"os"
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
	for start := time.Now(); len(os.Args) == 1 && time.Since(start) < time.Second; {
		works()
	}
}
