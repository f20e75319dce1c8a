package keeper

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net"
	"time"

	"berth/backend/api"
	"berth/backend/internal/home"
)

// Op is what a client may ask of the keeper itself: one line of JSON each way.
type Op string

// The keeper's operations.
const (
	OpStatus  Op = "status"
	OpEnsure  Op = "ensure" // wait for a host, within the host budget
	OpStart   Op = "start"  // the same from a person, which is always allowed
	OpRestart Op = "restart"
	OpStop    Op = "stop"
)

// Request is a client's line.
type Request struct {
	Protocol int    `json:"protocol"`
	Token    string `json:"token"`
	Op       Op     `json:"op"`
	Binary   string `json:"binary,omitempty"` // what start and restart run from now on
}

// ErrAbsent means that no keeper answered.
var ErrAbsent = errors.New("no keeper is running")

// hostPatience is more than a keeper takes to end one host and start the next, or to give up.
const hostPatience = LeavePatience + startPatience + callPatience

// Ask sends one request to a Home's keeper. If that is frozen, the error's code is api.CodeTimeout.
func Ask(ctx context.Context, h home.Home, op Op, binary string) (Status, error) {
	a, ok := h.Keeper().Lookup()
	if !ok {
		return Status{}, ErrAbsent
	}
	// This shows a frozen keeper soon, and leaves it no order to carry out whenever it thaws.
	frozen := errFrozen(0, "")
	status, err := exchange(ctx, a, Request{Protocol, a.Token, OpStatus, ""}, callPatience, frozen)
	if err != nil || op == OpStatus {
		return status, err
	}
	late := api.Errorf(api.CodeTimeout, "the keeper (pid %d) has not done it in %s: see %s", status.PID, hostPatience, h.Logs)
	return exchange(ctx, a, Request{Protocol, a.Token, op, binary}, hostPatience, late)
}

func exchange(ctx context.Context, a home.Address, request Request, patience time.Duration, late error) (Status, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, late)
	defer cancel()
	var r result
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", a.Addr)
	if err == nil {
		defer func() { _ = conn.Close() }()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		_ = json.NewEncoder(conn).Encode(request)
		err = json.NewDecoder(conn).Decode(&r)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return Status{}, context.Cause(ctx)
	case r.Error != nil:
		return Status{}, r.Error
	case err != nil || r.Status == nil:
		return Status{}, ErrAbsent
	}
	return *r.Status, nil
}

func (s *Supervisor) answer(conn net.Conn, token string, stopped <-chan struct{}) {
	defer func() { _ = conn.Close() }()
	_ = conn.SetReadDeadline(time.Now().Add(5 * time.Second))
	var r Request
	if json.NewDecoder(io.LimitReader(conn, 64<<10)).Decode(&r) != nil {
		return
	}
	var err error
	switch {
	case subtle.ConstantTimeCompare([]byte(r.Token), []byte(token)) != 1:
		err = api.Errorf(api.CodeUnauthorized, "wrong token")
	case r.Op == OpStatus:
	case r.Op == OpStop: // understood in every protocol, so that a mismatch always has a way out
		s.mu.Lock()
		s.leaveLocked(LeaveStop)
		s.mu.Unlock()
		<-stopped
	case r.Protocol != Protocol:
		err = api.Errorf(api.CodeProtocol, "the keeper (Berth %s) speaks protocol %d and this program speaks %d; "+
			"the programs go on: use Berth %[1]s, or end them with `berth host stop`", api.Version, Protocol, r.Protocol)
	case r.Op == OpEnsure || r.Op == OpStart || r.Op == OpRestart:
		err = <-s.await(r)
	default:
		err = api.Errorf(api.CodeInvalid, "the keeper (Berth %s) does not know %q", api.Version, r.Op)
	}
	var reply result
	if reply.Error, _ = errors.AsType[*api.Error](err); reply.Error == nil {
		reply.Status = new(s.status())
	}
	_ = json.NewEncoder(conn).Encode(reply)
}
