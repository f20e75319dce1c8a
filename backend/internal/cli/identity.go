package cli

import (
	"context"
	"os"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/agent"
	"berth/backend/internal/home"
	"berth/backend/internal/pty"
)

// identify finds this process's terminal among its ancestors, for when an agent has stripped the token.
func identify(ctx context.Context, c *client.Client) (agent.Identity, error) {
	return client.Repeat(ctx, c, agent.OpToken, append(pty.Ancestors(os.Getpid()), os.Getpid()))
}

// programClient returns a client with a program's rights, and its terminal or "".
func (a *app) programClient(ctx context.Context, start bool) (*client.Client, string, error) {
	o := client.Options{Binary: a.binary, NoStart: !start}
	c, err := client.New(o)
	if err != nil {
		return nil, "", err
	}
	if c.Terminal() != "" && os.Getenv(home.EnvToken) != "" {
		return c, c.Terminal(), nil
	}
	defer c.Close()
	id, err := identify(ctx, c)
	if err != nil {
		return nil, "", err
	}
	o.Token = id.Token
	program, err := client.New(o)
	return program, id.Terminal, err
}

// speakAsAgent keeps a command from passing for the user's when its agent has stripped the token,
// as some do with every variable of such a name.
func (a *app) speakAsAgent(ctx context.Context) error {
	if os.Getenv(home.EnvTerminal) == "" || os.Getenv(home.EnvToken) != "" {
		return nil
	}
	c, err := client.New(client.Options{NoStart: true})
	if err != nil {
		return err
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(ctx, reportTime)
	defer cancel()
	if id, _ := identify(ctx, c); id.Agent && id.Terminal != "" {
		if err := os.Setenv(home.EnvToken, id.Token); err != nil {
			return err
		}
		return a.connect()
	}
	return nil
}

// introduce offers this command's surroundings. The host may refuse, or be too old to take them.
func (a *app) introduce(ctx context.Context, r api.IntroduceRequest) {
	r.Surroundings = *client.Surroundings()
	_, _ = client.Call(ctx, a.client, api.OpIntroduce, r)
}
