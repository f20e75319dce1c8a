package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/daemon"
	"berth/frontend"
)

func (a *app) hostCommand() *cobra.Command {
	verb := func(name, short string, do func(context.Context) error) *cobra.Command {
		return &cobra.Command{
			Use: name, Short: short, Args: takes(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error { return do(cmd.Context()) },
		}
	}
	serve := verb("serve", "Be the host; only the keeper runs this", func(context.Context) error {
		page, built := frontend.Page()
		if !built {
			page = nil
		}
		return daemon.RunHost(a.home, os.Stdin, os.Stdout, page)
	})
	serve.Hidden = true
	status := verb("status", "Describe the host, without starting one", a.hostStatus)
	status.Long = "JSON: `{running, pid, keeper_pid, version, collections, budgets, notices}`. Each collection is\n" +
		"`{size, bound}`."
	cmd := &cobra.Command{Use: "host", Short: "Look at, start, restart or stop the host"}
	cmd.AddCommand(
		a.jsonFlag(status),
		verb("start", "Start the host, even if its budget is spent", func(ctx context.Context) error {
			return a.greet(ctx, a.client.Start(ctx))
		}),
		verb("restart", "Replace the host with this berth, and keep the programs", func(ctx context.Context) error {
			a.announce(ctx)
			return a.greet(ctx, a.client.Restart(ctx))
		}),
		verb("stop", "End the host, the keeper and every program; the terminals stay, stopped", func(ctx context.Context) error {
			a.announce(ctx)
			return a.client.Stop(ctx)
		}),
		serve,
	)
	return cmd
}

// greet asks a host that has started for its warnings, such as of a broken config.toml.
func (a *app) greet(ctx context.Context, started error) error {
	if started == nil {
		_, _ = a.client.Status(ctx)
	}
	return started
}

// announceTime is short, because a host that is being replaced may well be hung.
const announceTime = 2 * time.Second

// announce tells the host, if there is one, who is about to end it.
func (a *app) announce(ctx context.Context) {
	if _, serving := a.home.Host().Lookup(); !serving {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, announceTime)
	defer cancel()
	_, _ = client.Call(ctx, a.client, api.OpAnnounce, api.None{})
}

func (a *app) keeperCommand() *cobra.Command {
	return &cobra.Command{
		Use: "keeper", Short: "Be the keeper; clients run this", Hidden: true, Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error { return daemon.RunKeeper(a.home, os.Stdout) },
	}
}

func (a *app) hostStatus(ctx context.Context) error {
	s, err := a.client.Status(ctx)
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(s)
	}
	part := func(name string, pid int, version string) []string {
		if pid == 0 {
			return []string{name, "not running"}
		}
		return []string{name, fmt.Sprintf("running, pid %d, version %s", pid, version)}
	}
	rows := [][]string{part("host", s.PID, s.Version), part("keeper", s.KeeperPID, s.KeeperVersion)}
	if s.Problem != "" {
		rows = append(rows, []string{"problem", s.Problem})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Budgets)) {
		rows = append(rows, []string{name + " budget", spent(s.Budgets[name])})
	}
	for _, n := range s.Notices {
		rows = append(rows, []string{"notice", n.Text})
	}
	if err := a.table(rows); err != nil || !s.Running {
		return err
	}
	return a.table(collectionRows(s.Collections))
}

func collectionRows(all map[string]api.Collection) [][]string {
	rows := [][]string{{}, {"COLLECTION", "SIZE", "BOUND"}}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		rows = append(rows, []string{name, strconv.Itoa(all[name].Size), strconv.Itoa(all[name].Bound)})
	}
	return rows
}
