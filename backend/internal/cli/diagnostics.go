package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/atomicfile"
	"berth/backend/internal/report"
)

// statusPatience keeps a host that hangs from holding up the bundle that would explain it.
const statusPatience = 3 * time.Second

func (a *app) diagnosticsCommand() *cobra.Command {
	var path string
	export := &cobra.Command{
		Use: "export", Short: "Write a bundle that is fit for a public bug report", Args: takes(0, 0),
		Long: "It writes a zip with the journal, crashes, logs, versions, settings and a report, and prints its\n" +
			"path. The zip holds no terminal output, names, commands or folders. It needs no host, and starts\n" +
			"none.",
		RunE: func(cmd *cobra.Command, _ []string) error { return a.export(cmd.Context(), path) },
	}
	export.Flags().StringVarP(&path, "output", "o", "", "the zip `file` to write (default: a dated name in this folder)")
	show := &cobra.Command{
		Use: "show FILE.zip", Short: "Explain a bundle", Args: takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			b, err := readBundle(args[0])
			if err != nil {
				return fmt.Errorf("cannot read the bundle %s: %w", args[0], withoutPath(err))
			}
			return a.printf("%s", b.Explain())
		},
	}
	cmd := &cobra.Command{Use: "diagnostics", Short: "Export what went wrong, or explain an export"}
	cmd.AddCommand(export, show)
	return cmd
}

func (a *app) export(ctx context.Context, path string) error {
	b, err := a.bundle(ctx)
	if err != nil {
		return err
	}
	if path == "" {
		path = b.Name
	}
	if err := replaceFile(path, b.Data); err != nil {
		return fmt.Errorf("cannot write the bundle %s: %w", path, withoutPath(err))
	}
	return a.printf("%s\n", path)
}

func (a *app) bundle(ctx context.Context) (api.Bundle, error) {
	if a.on != "" {
		b, err := client.Repeat(ctx, a.client, api.OpBundle, api.None{})
		b.Name = api.BundleName(time.Now()) // another machine names no file here
		return b, err
	}
	brief, cancel := context.WithTimeout(ctx, statusPatience)
	defer cancel()
	status, _ := a.client.Status(brief)
	b := report.Gather(a.home, status, time.Now())
	if status.Collections["machines"].Size > 0 {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		others, _ := client.Call(ctx, a.client, api.OpMachineBundles, api.None{}) // a bundle is made whatever fails
		b.AddMachines(others)
	}
	data, err := b.Zip()
	return api.Bundle{Name: b.FileName(), Data: data}, err
}

// replaceFile leaves a regular file as it was unless all of data was written.
func replaceFile(path string, data []byte) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o600) // a link or a device is written through, never replaced
	}
	return atomicfile.Write(path, data, 0o600)
}

func readBundle(path string) (*report.Bundle, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return report.Read(f, info.Size())
}

// withoutPath drops the path from an error of the file system, for a message that names it already.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
