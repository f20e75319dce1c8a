package window

import (
	"log"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

// toasts makes the toolkit's notifications work.
type toasts struct{ Toolkit }

func prepare() {}

func adapt(toolkit Toolkit, _ chan<- struct{}) Toolkit {
	// They use COM from whichever thread a goroutine is on. This lets every thread.
	var cookie uintptr
	_, _, _ = windows.NewLazySystemDLL("ole32.dll").NewProc("CoIncrementMTAUsage").Call(uintptr(unsafe.Pointer(&cookie))) // a notification tells
	if err := nameToasts(); err != nil {
		log.Printf("notifications will be headed by the file's name: %v", err)
	}
	return toasts{toolkit}
}

// nameToasts sets the heading of the toolkit's notifications, which it knows by the program's file. It keeps one that is there.
func nameToasts() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	key, _, err := registry.CreateKey(registry.CURRENT_USER, `Software\Classes\AppUserModelId\`+filepath.Base(self), registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return key.SetStringValue("DisplayName", "Berth")
}

// inCDATA keeps a text whole in the XML that the toolkit puts it in, unescaped.
var inCDATA = strings.NewReplacer("]]>", "]]]]><![CDATA[>")

func (t toasts) Notify(n Notification, clicked func(terminal string)) error {
	n.Title, n.Body = inCDATA.Replace(n.Title), inCDATA.Replace(n.Body)
	return t.Toolkit.Notify(n, clicked)
}
