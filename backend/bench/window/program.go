//go:build linux

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"strconv"
	"time"

	"golang.org/x/term"

	"berth/backend/internal/testkit/loads"
)

const (
	programVerb = "program"
	// needle is on a terminal's first line, and on no other.
	needle      = "zq"
	firstColour = 0x11c9c9
)

// colourOf gives each number a colour that nothing else on the screen has.
func colourOf(n int) uint32 { return 0xc91100 + uint32(n) }

func patch(colour uint32) string {
	return fmt.Sprintf("\x1b[48;2;%d;%d;%dm    \x1b[m ", colour>>16, colour>>8&255, colour&255)
}

// program is what runs in a measured terminal. `keys` shows the next colour for each key. `busy N
// LINES` and `quiet N LINES` print lines that start with a patch of colour N, and `busy` then goes on
// at ten lines a second.
func program(args []string) error {
	if _, err := term.MakeRaw(0); err != nil {
		return err
	}
	if args[0] == "keys" {
		for n := 0; ; n++ {
			fmt.Print("\r" + patch(colourOf(n)))
			if _, err := os.Stdin.Read(make([]byte, 1)); err != nil {
				return err
			}
		}
	}
	n, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	count, err := strconv.Atoi(args[2])
	if err != nil {
		return err
	}
	lines := bytes.SplitAfter(loads.Plain.Lines(min(count, 10_000), uint64(n)), []byte("\n"))
	lines = lines[:len(lines)-1]
	out, start := bufio.NewWriter(os.Stdout), patch(colourOf(n))
	fmt.Fprint(out, patch(firstColour), needle, "\r\n")
	for i := 1; i < count || args[0] == "busy"; i++ {
		fmt.Fprintf(out, "%s%s", start, lines[i%len(lines)])
		if i == count-1 {
			fmt.Fprint(out, "\x1b]2;", filledTitle, "\a")
		}
		if i >= count-1 {
			if err := out.Flush(); err != nil {
				return err
			}
			time.Sleep(100 * time.Millisecond)
		}
	}
	_, err = os.Stdin.Read(make([]byte, 1))
	return err
}
