// SPDX-License-Identifier: GPL-2.0-only

// For each number on standard input, recurses that deep on a new goroutine, whose stack has to
// grow. The runtime reads every return address as it moves a stack.
package main

import "fmt"

//go:noinline
func climb(n int) int {
	var ballast [64]int
	if n == 0 {
		return 0
	}
	ballast[n%64] = 1
	return climb(n-1) + ballast[n%64]
}

func main() {
	var depth int
	result := make(chan int)
	for _, err := fmt.Scan(&depth); err == nil; _, err = fmt.Scan(&depth) {
		go func() { result <- climb(depth) }()
		fmt.Println(<-result)
	}
}
