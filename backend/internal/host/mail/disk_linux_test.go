package mail_test

import (
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestAFinalMessageWaitsInMemoryForAFullDiskAcrossHosts(t *testing.T) {
	disk := bt.SmallDisk(t, 4)
	o := openOffice(t, disk)
	p := o.Add("")
	if err := o.delegate(t.Context(), "work"); err != nil {
		t.Fatal(err)
	}
	makeRoom := bt.FillDisk(t, disk)
	final := strings.Repeat("x", api.MaxTextBytes)
	o.State.Do(func() { o.mail.FinishedLocked(p, 1, final) })
	if all := o.list(api.MessagesRequest{}); len(all) != 1 {
		t.Fatalf("the disk was not full: %d messages", len(all))
	}
	o.Restart()
	o.start()
	makeRoom()
	o.Clock.Advance(time.Second)
	reply, err := o.mail.AwaitReply(t.Context(), api.AwaitRequest{ID: "1", Timeout: api.Duration(bt.Patience)})
	if err != nil || reply.Text != final {
		t.Errorf("the reply has %d bytes: %v", len(reply.Text), err)
	}
}
