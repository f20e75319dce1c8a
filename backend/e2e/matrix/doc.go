// Package matrix strikes the real binary with each fault at each moment, and checks what must always
// be true. A case is named for its seed, which decides the fault, the moment and the delays.
package matrix
