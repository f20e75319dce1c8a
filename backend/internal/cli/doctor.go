package cli

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"berth/backend/internal/doctor"
	"berth/backend/internal/environ"
)

func (a *app) doctorCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "doctor", Short: "Check the installation, and say how to mend it", Args: takes(0, 0),
		Long: "It starts no host and no agent, and exits with 1 if a check has failed.\n\n" +
			"JSON: a list of `{name, status, detail, remedy}`.",
		RunE: func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context()) },
	})
}

func (a *app) doctor(ctx context.Context) error {
	in := doctor.Installation{Home: a.home, Binary: a.binary}
	env := os.Environ()
	for _, adapter := range a.agents().All() {
		if adapter.Own || !adapter.Untested {
			in.Agents = append(in.Agents, doctor.Agent{
				Name: adapter.Name, Title: adapter.Title, Command: adapter.Argv(env)[0], Path: environ.UnderHome(env, adapter.Env["PATH"])[0],
			})
		}
	}
	// A host that hangs is a finding, and must not hang the check.
	asking, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	in.Host, in.HostErr = a.client.Status(asking)

	checks := doctor.Run(ctx, in)
	var rows [][]string
	var verdict error
	for _, c := range checks {
		rows = append(rows, []string{string(c.Status), c.Name, c.Detail})
		if c.Remedy != "" {
			rows = append(rows, []string{"", "", c.Remedy})
		}
		if c.Status == doctor.Failed {
			verdict = exitError{code: exitFailed}
		}
	}
	if a.json {
		return cmp.Or(a.printJSON(checks), verdict)
	}
	return cmp.Or(a.table(rows), verdict)
}
