// Package proof drives the real agents through the real binary, against a mock model on loopback.
// Each runs in a network namespace and a HOME of its own. `make test-agents` installs and runs them.
package proof
