// Package machines has the tests of other machines, against the real binary, ssh and sshd.
package machines
