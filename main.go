// Command berth-desktop is Berth's window. It owns nothing that a terminal needs: see
// docs/architecture.md.
package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/options/mac"
	"github.com/wailsapp/wails/v2/pkg/options/windows"

	"berth/backend/api"
	"berth/backend/window"
	"berth/frontend"
)

//go:embed build/appicon.png
var icon []byte

func main() {
	log.SetFlags(0)
	log.SetPrefix("berth-desktop: ")
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if slices.Contains(os.Args[1:], "--version") {
		fmt.Println("berth-desktop", api.Version)
		return nil
	}
	if generatingBindings() {
		return wails.Run(&options.App{Bind: []any{&App{}}})
	}
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return errors.New("there is no display; `berth web` serves the same page to a browser")
	}
	page, built := frontend.Page()
	if !built && os.Getenv("frontenddevserverurl") == "" { // which `wails dev` sets
		return errors.New("this binary was built without its page; build it with `make build`")
	}
	w, err := window.Open()
	if errors.Is(err, window.ErrOpen) {
		log.Print("a window is open already, and was asked to come forward")
		return nil
	} else if err != nil {
		return err
	}

	// A logout or Ctrl+C has nobody to ask, and is no crash.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		w.Close()
		os.Exit(0)
	}()

	// Close is not deferred: a panic has to leave its trace for the next host to find.
	err = wails.Run(appOptions(&App{window: w, ready: make(chan struct{})}, page))
	w.Close()
	return err
}

// generatingBindings reports whether this is the copy that `wails build` runs to list App's methods.
func generatingBindings() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-tags" && slices.Contains(strings.Split(s.Value, ","), "bindings")
	})
}

func appOptions(app *App, page fs.FS) *options.App {
	look := app.window.Look()
	o := &options.App{
		Title:                "Berth",
		Width:                look.Width,
		Height:               look.Height,
		MinWidth:             window.MinWidth,
		MinHeight:            window.MinHeight,
		BackgroundColour:     background(look.Dark),
		AssetServer:          &assetserver.Options{Assets: page},
		DragAndDrop:          &options.DragAndDrop{EnableFileDrop: true},
		Bind:                 []any{app},
		OnStartup:            app.startup,
		OnBeforeClose:        app.beforeClose,
		DisablePanicRecovery: true, // A swallowed panic would reach no journal.
		Linux: &linux.Options{
			Icon:        icon,
			ProgramName: "berth-desktop",
			// With a GPU, WebKitGTK shows a blank window on some drivers.
			WebviewGpuPolicy: linux.WebviewGpuPolicyNever,
		},
		Mac:     &mac.Options{About: &mac.AboutInfo{Title: "Berth", Message: "Version " + api.Version, Icon: icon}},
		Windows: &windows.Options{DisablePinchZoom: true},
	}
	if runtime.GOOS == "linux" {
		// Without a maximum, the window can never outgrow the monitor that it opened on.
		o.MaxWidth, o.MaxHeight = window.MaxSide, window.MaxSide
	}
	if look.Maximised {
		o.WindowStartState = options.Maximised
	}
	return o
}

// background is what shows until the page has painted.
func background(dark bool) *options.RGBA {
	if dark {
		return options.NewRGB(0x14, 0x17, 0x1c)
	}
	return options.NewRGB(0xfd, 0xfd, 0xfc)
}
