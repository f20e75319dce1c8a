package host_test

import (
	"testing"

	"berth/backend/internal/berthtest"
)

func TestMain(m *testing.M) { berthtest.Main(m) }
