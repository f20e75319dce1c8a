package window

import (
	"os"
	"testing"

	"berth/backend/client"
)

func TestNothingWritesTheLookAfterItsFinalSave(t *testing.T) {
	host, err := client.New(client.Options{Dir: t.TempDir(), NoStart: true})
	if err != nil {
		t.Fatal(err)
	}
	w := &Window{host: host, look: Look{Width: 900, Height: 600, Maximised: true}}
	if err := os.MkdirAll(w.folder(), 0o700); err != nil {
		t.Fatal(err)
	}
	w.saveFinalLook()
	w.Resized(700, 500, false)
	if got, want := loadLook(w.folder()), (Look{Width: 900, Height: 600, Maximised: true}); got != want {
		t.Errorf("the next window opens as %+v, not %+v", got, want)
	}
}
