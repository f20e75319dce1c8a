// Package e2e tests the real binary, as a user or a crash would treat it.
package e2e

import (
	"testing"

	"berth/backend/internal/testkit/berthtest"
)

func TestMain(m *testing.M) { berthtest.Main(m) }
