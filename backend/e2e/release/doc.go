// Package release holds today's Berth to what the release did: its wire, its keeper and its data.
package release
