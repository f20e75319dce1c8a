// Command serve runs a mock forge in the folder that it is given, until its standard input ends. It prints
// one line of JSON: the forge's address, the URL for a remote, and the variables that git and gh need.
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"

	"berth/backend/internal/testkit/mockforge"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: serve FOLDER")
	}
	f, err := mockforge.Start(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	_ = json.NewEncoder(os.Stdout).Encode(map[string]any{"address": f.Address(), "url": mockforge.URL, "env": f.Env()})
	_, _ = io.Copy(io.Discard, os.Stdin)
}
