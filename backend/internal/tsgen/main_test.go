package main

import (
	"os"
	"strings"
	"testing"
)

func TestWireTypesAreCurrent(t *testing.T) {
	want, err := generate("../../api")
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../../../frontend/src/api/wire.ts")
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Error("frontend/src/api/wire.ts is out of date: run `go generate ./backend/api`")
	}
}
