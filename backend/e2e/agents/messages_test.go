//go:build unix

package agents

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func thread(m api.Message) string {
	if m.Thread == nil {
		return "none"
	}
	return *m.Thread
}

func (w world) reply(from, to string) api.Message {
	w.t.Helper()
	return bt.Do(w.t, w.Client, api.OpReply, api.ReplyRequest{From: from, To: to, Text: "answer"})
}

func TestTheFirstReplyIsThreadedAndDeletesTheDelegation(t *testing.T) {
	w := start(t, "")
	a, b, c := w.plain(), w.plain(), w.plain()
	older, newer := w.delegate(a, b, "one"), w.delegate(c, b, "two")
	fails(t, api.CodeRefused, w.Client, api.OpReply, api.ReplyRequest{From: c, To: older.ID, Text: "not mine"})
	first := w.reply(b, "")
	equal(t, "thread", thread(first)+" to "+first.To, older.ID+" to "+a)
	equal(t, "pending", w.size("delegations"), 1)
	second := w.reply(b, older.ID)
	equal(t, "a second reply", thread(second)+" to "+second.To, "none to "+a)
	equal(t, "it consumed no other", w.size("delegations"), 1)
	equal(t, "thread", thread(w.reply(b, "")), newer.ID)
	equal(t, "with none pending", w.reply(b, "").To, c)
	equal(t, "awaited", bt.Do(t, w.Client, api.OpAwaitReply, api.AwaitRequest{ID: older.ID}).ID, first.ID)
	fails(t, api.CodeNotFound, w.Client, api.OpReply, api.ReplyRequest{From: w.plain(), Text: "to whom?"})
}

func TestAnAbandonedDelegationIsEvictedAndItsLateReplyArrives(t *testing.T) {
	w := start(t, "[delegations]\nstale_after = \"10m\"")
	a, b := w.plain(), w.plain()
	asked := w.delegate(a, b, "work")
	w.RestartHost()
	w.Clock.Advance(10*time.Minute - time.Microsecond)
	equal(t, "pending", w.size("delegations"), 1)
	w.Clock.Advance(time.Microsecond)
	equal(t, "pending", w.size("delegations"), 0)
	fails(t, api.CodeTimeout, w.Client, api.OpAwaitReply, api.AwaitRequest{ID: asked.ID})
	late := w.reply(b, "")
	equal(t, "the late reply", thread(late)+" to "+late.To, "none to "+a)
}

func TestMessagesGoWithBothTheirEnds(t *testing.T) {
	w := start(t, "")
	a, b := w.plain(), w.plain()
	asked := w.delegate(a, b, "work")
	w.close(b)
	equal(t, "pending", w.size("delegations"), 0)
	equal(t, "messages", len(w.messages()), 1)
	fails(t, api.CodeNotFound, w.Client, api.OpAwaitReply, api.AwaitRequest{ID: asked.ID})
	w.close(a)
	equal(t, "messages", len(w.messages()), 0)
}

func TestTheBudgetStopsPingPong(t *testing.T) {
	w := start(t, "")
	a, b := w.plain(), w.plain()
	again := api.DelegateRequest{To: b, Text: "ping", Key: "k"}
	for i := range 20 {
		equal(t, "a repeated request", bt.Do(t, w.as(a), api.OpDelegate, again).ID, "1")
		if i > 0 {
			w.delegate(a, b, "ping")
		}
		w.reply(b, "")
	}
	w.RestartHost()
	fails(t, api.CodeRefused, w.as(a), api.OpDelegate, api.DelegateRequest{To: b, Text: "ping"})
	equal(t, "messages", len(w.messages()), 40)
	w.delegate(b, a, "the other way has its own")
	w.delegate("", b, "a person's are free")
	w.Clock.Advance(5 * time.Minute)
	w.delegate(a, b, "ping")
}

func TestRepliesCannotKeepTwoAgentsGoing(t *testing.T) {
	w := start(t, "")
	a, b := w.puppet("claude").id, w.puppet("claude").id
	w.delegate(a, b, "work")
	equal(t, "the first reply is to be typed", w.reply(b, "").Queued, true)
	equal(t, "a reply to it", w.reply(a, "").Queued, false)
	equal(t, "and one to that", w.reply(b, "").Queued, false)
}

func TestAFullMailboxRefusesTheSender(t *testing.T) {
	w := start(t, "")
	p := w.puppet("claude")
	for range api.MaxMailbox {
		w.delegate("", p.id, "work")
	}
	fails(t, api.CodeRefused, w.Client, api.OpDelegate, api.DelegateRequest{To: p.id, Text: "work"})
	equal(t, "messages", len(w.messages()), api.MaxMailbox)
}

func TestAMessageWaitsForAnIdleAgentWithAnEmptyPrompt(t *testing.T) {
	t.Parallel()
	w := start(t, "")
	p := w.puppet("claude")
	p.hook("UserPromptSubmit")
	p.prompt("")
	asked := w.delegate("", p.id, "the work")
	p.untyped("the work")
	p.prompt("half a prom")
	p.hook("Stop", "last_assistant_message", "of the user's turn")
	w.RestartHost()
	p.untyped("the work")
	p.prompt("")
	p.take("the work")
	p.hook("Stop", "last_assistant_message", "of the delegation's turn")
	p.hook("UserPromptSubmit")
	p.hook("Stop", "last_assistant_message", "of a later turn")
	all := w.messages()
	equal(t, "messages", len(all), 2)
	equal(t, "the reply", thread(all[1])+": "+all[1].Text, asked.ID+": of the delegation's turn")
}

func TestEachTurnAnswersItsOwnDelegation(t *testing.T) {
	t.Parallel()
	w := start(t, "")
	sender, p := w.puppet("claude"), w.puppet("claude")
	sender.greet()
	p.greet()
	cut, second := w.delegate(sender.id, p.id, "first"), w.delegate(sender.id, p.id, "second")
	p.take("first")
	p.hook("Interrupt")
	p.take("second")
	p.hook("Stop", "last_assistant_message", "second's result")
	sender.take("second's result")
	sender.hook("Stop", "last_assistant_message", "thanks")
	all := w.messages()
	equal(t, "messages", len(all), 3)
	equal(t, "thread", thread(all[2]), second.ID)
	equal(t, "delegation "+cut.ID+" is still pending", all[0].Pending, true)
}

func TestAnAgentWithoutAPromptToSeeSaysWhenItIsIdle(t *testing.T) {
	t.Parallel()
	w := start(t, "")
	p := w.puppet("claude")
	bt.Do(t, w.Client, api.OpSend, api.SendRequest{Terminal: p.id, Text: "half"})
	bt.Do(t, p.own, api.OpSetState, api.StateRequest{State: api.StateIdle})
	w.delegate("", p.id, "the work")
	p.untyped("the work")
	bt.Do(t, w.Client, api.OpSend, api.SendRequest{Terminal: p.id, Enter: true})
	bt.Eventually(t, "it is typed", func() bool { return strings.HasSuffix(p.keys(), "the work \x1b[201~\r") })
}

func TestAMessageGetsItsEnterFromTheNextHost(t *testing.T) {
	t.Parallel()
	w := start(t, "")
	p := w.puppet("claude")
	p.greet()
	w.delegate("", p.id, "the work")
	bt.Eventually(t, "it is pasted", func() bool { return strings.Contains(p.keys(), "the work") })
	w.RestartHost()
	p.take("the work")
	equal(t, "times typed", strings.Count(p.keys(), "the work"), 1)
}

func TestAnAgentThatIsStartingGetsItsMessageWhenItHasStarted(t *testing.T) {
	t.Parallel()
	w := start(t, "")
	p := w.puppet("claude")
	p.prompt("")
	w.delegate("", p.id, "the work")
	p.untyped("the work")
	p.status("idle")
	bt.Eventually(t, "it is pasted", func() bool { return strings.Contains(p.keys(), "the work") })
	p.status("working")
	p.prompt("the work")
	p.untyped("\r")
	p.status("idle")
	p.take("the work")
}

func TestAPasteThatTheAgentDroppedIsSentAgain(t *testing.T) {
	t.Parallel()
	w := start(t, "")
	p := w.puppet("claude")
	p.greet()
	w.delegate("", p.id, "the work")
	bt.Eventually(t, "it is pasted", func() bool { return strings.Contains(p.keys(), "the work") })
	p.draw("\x1b[H\x1b[2JResuming")
	bt.Eventually(t, "Enter is pressed", func() bool { return strings.HasSuffix(p.keys(), "\r") })
	p.prompt("")
	bt.Eventually(t, "it is pasted twice", func() bool { return strings.Count(p.keys(), "the work") >= 2 })
	p.take("the work")
}

func TestAKeyOfTheUsersCancelsTheEnter(t *testing.T) {
	t.Parallel()
	w := start(t, "")
	p := w.puppet("claude")
	p.greet()
	w.delegate("", p.id, "the work")
	bt.Eventually(t, "it is pasted", func() bool { return strings.Contains(p.keys(), "the work") })
	bt.Do(t, w.Client, api.OpSend, api.SendRequest{Terminal: p.id, Text: "x"})
	p.prompt("the work x")
	p.untyped("\r")
}

func TestAMessageIsNeverTypedIntoAShell(t *testing.T) {
	t.Parallel()
	w := start(t, "")
	dir := script(t, "claude", `printf '\033[?2004h\033[H\033[2J❯ \033]7501;state=working\a'; read -r _; printf '\033[H\033[2J'`)
	// The shell's prompt looks like the agent's.
	id := bt.Do(t, w.Client, api.OpNew, api.NewRequest{Cwd: dir, Env: []string{"PS1=❯ "}}).ID
	equal(t, "queued for a shell", w.delegate("", id, "before").Queued, false)
	bt.Do(t, w.Client, api.OpSend, api.SendRequest{Terminal: id, Text: "./claude", Enter: true})
	bt.Eventually(t, "the agent is noticed", func() bool { return w.show(id).Agent == "claude" })
	equal(t, "queued for the agent", w.delegate("", id, "during").Queued, true)
	bt.Do(t, w.Client, api.OpSend, api.SendRequest{Terminal: id, Enter: true})
	bt.Eventually(t, "the agent has left", func() bool { return w.show(id).Agent == "" })
	w.state(id, api.StateIdle)
	time.Sleep(2 * time.Second) // for a wrong delivery to happen in
	if text := bt.Do(t, w.Client, api.OpRead, api.ReadRequest{Terminal: id, All: true}).Text; strings.Contains(text, "Berth") {
		t.Errorf("the shell shows %q", text)
	}
}

func TestMessagesPrintsAllOfALongListAsOneDocument(t *testing.T) {
	t.Parallel()
	b := bt.Install(t, "")
	id := b.Must("new", "--", "cat")
	equal(t, "no messages", b.Must("messages", "--json"), "[]")
	const n = 600
	for i := range n {
		bt.Do(t, b.Client, api.OpDelegate, api.DelegateRequest{To: id, Text: "work " + strconv.Itoa(i)})
	}
	want, _ := json.MarshalIndent(bt.Do(t, b.Client, api.OpMessages, api.MessagesRequest{}), "", "  ")
	if got := b.Must("messages", "--json"); got != string(want) || strings.Count(got, `"id"`) != n {
		t.Errorf("it printed %d bytes, and not %d", len(got), len(want))
	}
	equal(t, "lines of the table", strings.Count(b.Must("messages"), "\n"), n)
}
