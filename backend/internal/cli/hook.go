package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/agent"
	"berth/backend/internal/home"
)

// reportTime is how long an agent may be kept waiting for a host that is being replaced.
const reportTime = 5 * time.Second

// hookCommand is what an agent's hooks run. It always exits 0, because an agent takes other codes
// for a verdict, and prints nothing but a person's decision.
func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use: "hook AGENT", Hidden: true, DisableFlagParsing: true,
		Run: func(cmd *cobra.Command, args []string) {
			if len(args) == 0 {
				return
			}
			payload, _ := io.ReadAll(io.LimitReader(a.stdin, agent.MaxPayload))
			_, _ = io.Copy(io.Discard, a.stdin) // or the agent's write would fail
			adapter := agent.Builtin().Find(args[0])
			if adapter == nil || os.Getenv(home.EnvTerminal) == "" || cmp.Or(os.Getenv(agent.EnvAgent), adapter.Name) != adapter.Name {
				return
			}
			switch e := adapter.Hook(payload); e.Kind {
			case "":
			case agent.EventAsk:
				_ = a.printf("%s", adapter.Answer(payload, a.askForAgent(cmd.Context(), e)))
			default:
				a.report(cmd.Context(), e)
			}
		},
	}
}

func (a *app) askForAgent(ctx context.Context, e agent.Event) api.Approval {
	// Both are fixed here, so that every retry is the same request.
	e.Card.Key, e.Card.AskedAt = cmp.Or(e.Card.Key, rand.Text()), time.Now()
	wanted, stop := signal.NotifyContext(ctx, syscall.SIGTERM, os.Interrupt)
	defer stop()
	decided := api.Approval{Status: asProgram(wanted, a, agent.OpReport, e)}
	// An agent ends the hook when its own prompt is answered.
	if wanted.Err() != nil {
		a.report(ctx, agent.Event{Agent: e.Agent, Kind: agent.EventAnswered, Card: agent.Card{Key: e.Card.Key}})
		return api.Approval{}
	}
	if decided.Status == api.ApprovalApproved || decided.Status == api.ApprovalDenied {
		ctx, cancel := context.WithTimeout(ctx, reportTime)
		defer cancel()
		if card := asProgram(ctx, a, agent.OpCard, agent.Card{Key: e.Card.Key}); card.Status == decided.Status {
			return card
		}
	}
	return decided
}

func (a *app) report(ctx context.Context, e agent.Event) {
	ctx, cancel := context.WithTimeout(ctx, reportTime)
	defer cancel()
	asProgram(ctx, a, agent.OpReport, e)
}

// asProgram runs an operation for this process's terminal. It starts no Berth, and any failure gives nothing.
func asProgram[Request, Response any](ctx context.Context, a *app, op api.Op[Request, Response], r Request) (none Response) {
	c, _, err := a.programClient(ctx, false)
	if err != nil {
		return none
	}
	defer c.Close()
	response, err := client.Repeat(ctx, c, op, r)
	if err != nil {
		return none
	}
	return response
}
