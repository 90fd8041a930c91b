// A method with a pointer receiver, called from a goroutine.
package main

type Pool struct{ state uint64 }

//go:noinline
func (pool *Pool) Get() {
	for i := 0; i < 100000000; i++ {
		pool.state = pool.state*pool.state + 1
	}
}

func main() {
	done := make(chan bool)
	go func() { new(Pool).Get(); done <- true }()
	<-done
}
