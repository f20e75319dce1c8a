// Command berth is Berth's console binary: the command line, the host and the keeper.
package main

import (
	"os"

	"berth/backend/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
