// Package agents tests state, approvals, delegation, resume and MCP through the host and the binary.
// A script stands in for the agent; package agent/proof drives the real ones.
package agents
