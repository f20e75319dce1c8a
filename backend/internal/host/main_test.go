package host_test

import (
	"testing"

	"berth/backend/internal/testkit/berthtest"
)

func TestMain(m *testing.M) { berthtest.Main(m) }
