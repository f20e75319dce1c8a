//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

const (
	width, height = 1400, 900
	patience      = time.Minute

	keyControl, keyShift, keyPageDown xproto.Keysym = 0xffe3, 0xffe1, 0xff56
	leftButton, wheelUp                             = 1, 4
)

// A display is an X server whose frame buffer can be read, with a window manager.
type display struct {
	done     <-chan struct{}
	env      []string
	servers  []*exec.Cmd
	conn     *xgb.Conn
	keycodes map[xproto.Keysym]byte
	pixels   []byte // blue, green, red and a spare byte
}

func openDisplay(ctx context.Context, dir string) (_ *display, err error) {
	d := &display{done: ctx.Done(), env: []string{
		"HOME=" + dir, "PATH=/usr/bin:/bin", "LANG=C.UTF-8", "NO_AT_BRIDGE=1", "GSETTINGS_BACKEND=memory",
		"GTK_USE_PORTAL=0", "DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(dir, "bus"),
	}}
	defer func() {
		if err != nil {
			d.close()
		}
	}()
	size := fmt.Sprintf("%dx%dx24", width, height)
	number, err := d.serve("Xvfb", "-r", "-displayfd", "1", "-screen", "0", size, "-fbdir", dir, "-nolisten", "tcp", "-noreset")
	if err != nil {
		return nil, err
	}
	d.env = append(d.env, "DISPLAY=:"+number)
	if _, err = d.serve("openbox", "--sm-disable", "--startup", "echo ready"); err != nil {
		return nil, err
	}
	if err = d.connect(number); err != nil {
		return nil, fmt.Errorf("cannot drive the X server: %w", err)
	}
	return d, d.mapPixels(filepath.Join(dir, "Xvfb_screen0"))
}

// serve starts a server, and returns the first line that it prints.
func (d *display) serve(name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Env = d.env
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	d.servers = append(d.servers, cmd)
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("%s did not start: %w", name, err)
	}
	return strings.TrimSpace(line), nil
}

func (d *display) connect(number string) (err error) {
	xgb.Logger.SetOutput(io.Discard) // it remarks on the missing authority file
	if d.conn, err = xgb.NewConnDisplay(":" + number); err != nil {
		return err
	}
	if err = xtest.Init(d.conn); err != nil {
		return err
	}
	setup := xproto.Setup(d.conn)
	mapping, err := xproto.GetKeyboardMapping(d.conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil {
		return err
	}
	d.keycodes = map[xproto.Keysym]byte{}
	for i, each := 0, int(mapping.KeysymsPerKeycode); i < len(mapping.Keysyms); i += each {
		d.keycodes[mapping.Keysyms[i]] = byte(setup.MinKeycode) + byte(i/each)
	}
	return nil
}

// mapPixels reads an XWD file: a header, a colour map, and the pixels.
func (d *display) mapPixels(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	file, err := syscall.Mmap(int(f.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
	if err == nil {
		d.pixels = file[binary.BigEndian.Uint32(file)+12*binary.BigEndian.Uint32(file[76:]):]
	}
	return err
}

func (d *display) close() {
	if d.conn != nil {
		d.conn.Close()
	}
	for _, server := range d.servers {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	}
}

func (d *display) fake(event, detail byte, at image.Point) {
	xtest.FakeInput(d.conn, event, detail, 0, xproto.Setup(d.conn).DefaultScreen(d.conn).Root, int16(at.X), int16(at.Y), 0)
}

// press presses some keys together, and returns when it pressed the last.
func (d *display) press(keys ...xproto.Keysym) (at time.Time) {
	for _, key := range keys {
		at = time.Now()
		d.fake(xproto.KeyPress, d.keycodes[key], image.Point{})
	}
	for i := range keys {
		d.fake(xproto.KeyRelease, d.keycodes[keys[len(keys)-1-i]], image.Point{})
	}
	return at
}

func (d *display) move(to image.Point) { d.fake(xproto.MotionNotify, 0, to) }

func (d *display) button(button byte, down bool) {
	if down {
		d.fake(xproto.ButtonPress, button, image.Point{})
	} else {
		d.fake(xproto.ButtonRelease, button, image.Point{})
	}
}

// front returns where the window that has the keys is.
func (d *display) front() (image.Rectangle, error) {
	focus, err := xproto.GetInputFocus(d.conn).Reply()
	if err != nil {
		return image.Rectangle{}, err
	}
	window := focus.Focus
	for {
		size, err := xproto.GetGeometry(d.conn, xproto.Drawable(window)).Reply()
		if err != nil {
			return image.Rectangle{}, err
		}
		if size.Width > 1 { // GTK gives the keys to a child of one pixel.
			at, err := xproto.TranslateCoordinates(d.conn, window, size.Root, 0, 0).Reply()
			if err != nil {
				return image.Rectangle{}, err
			}
			return image.Rect(0, 0, int(size.Width), int(size.Height)).Add(image.Pt(int(at.DstX), int(at.DstY))), nil
		}
		tree, err := xproto.QueryTree(d.conn, window).Reply()
		if err != nil {
			return image.Rectangle{}, err
		}
		window = tree.Parent
	}
}

func (d *display) columnHas(x int, colour uint32) bool {
	for y := 0; y < height; y += 6 {
		if binary.LittleEndian.Uint32(d.pixels[4*(y*width+x):])&0xffffff == colour {
			return true
		}
	}
	return false
}

func (d *display) until(every time.Duration, colour uint32, shows func() bool) error {
	for began := time.Now(); !shows(); time.Sleep(every) {
		select {
		case <-d.done:
			return context.Canceled
		default:
		}
		if time.Since(began) > patience {
			return fmt.Errorf("the colour %06x never showed", colour)
		}
	}
	return nil
}

// find waits for a patch of a colour, and returns a column of pixels that runs through it.
func (d *display) find(colour uint32) (x int, err error) {
	err = d.until(50*time.Millisecond, colour, func() bool {
		for x = 0; x < width; x += 4 {
			if d.columnHas(x, colour) {
				return true
			}
		}
		return false
	})
	return x + 8, err
}

// timeUntil returns the milliseconds from a moment until a column of pixels shows a colour.
func (d *display) timeUntil(from time.Time, x int, colour uint32) (float64, error) {
	err := d.until(100*time.Microsecond, colour, func() bool { return d.columnHas(x, colour) })
	return time.Since(from).Seconds() * 1e3, err
}
