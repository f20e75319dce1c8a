// Command serve runs an sshd in the folder that it is given, until its standard input ends. It prints one
// line of JSON, with the ssh config in which the machine is "there" and its home. Each line of input then
// acts on the network, and is answered with "ok": cut, mute, mend, or a delay such as 25ms.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"berth/backend/internal/testkit/sshd"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: serve FOLDER")
	}
	s, err := sshd.Start(os.Args[1], "bash")
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	_ = json.NewEncoder(os.Stdout).Encode(map[string]string{"config": s.Config, "home": s.Home})
	acts := map[string]func(){"cut": s.Cut, "mute": s.Mute, "mend": s.Mend}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); fmt.Println("ok") {
		if delay, err := time.ParseDuration(lines.Text()); err == nil {
			s.Delay.Store(int64(delay))
		} else if act := acts[lines.Text()]; act != nil {
			act()
		}
	}
}
