// A method with a pointer receiver, called from a goroutine. It can write a profile of itself.
package main

import (
	"os"
	"runtime/pprof"
)

type Pool struct{ state uint64 }

//go:noinline
func (pool *Pool) Get() {
	for i := 0; i < 100000000; i++ {
		pool.state = pool.state*pool.state + 1
	}
}

func main() {
	if len(os.Args) > 1 {
		file, _ := os.Create(os.Args[1])
		pprof.StartCPUProfile(file)
		defer pprof.StopCPUProfile()
	}
	done := make(chan bool)
	go func() { new(Pool).Get(); done <- true }()
	<-done
}
