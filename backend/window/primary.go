//go:build linux && cgo && (desktop || dev)

package window

// #include <stdlib.h>
// #include <gtk/gtk.h>
// static GtkClipboard *primary(void) { return gtk_clipboard_get(GDK_SELECTION_PRIMARY); }
import "C"

// ReadPrimary returns the text that was selected last, in any program.
func ReadPrimary() (text string) {
	onMain(func() {
		if found := C.gtk_clipboard_wait_for_text(C.primary()); found != nil {
			text = C.GoString(found)
			C.g_free(C.gpointer(found))
		}
	})
	return text
}

// WritePrimary makes text what a middle click pastes.
func WritePrimary(text string) {
	onMain(func() {
		var copies cStrings
		defer copies.free()
		C.gtk_clipboard_set_text(C.primary(), copies.of(text), -1)
	})
}
