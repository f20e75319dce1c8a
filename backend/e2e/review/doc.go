// Package review has the tests of checkpoints, undo and comments, against the real binary and git.
package review
