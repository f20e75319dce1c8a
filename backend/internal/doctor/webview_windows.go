package doctor

import (
	"context"
	"os"

	"golang.org/x/sys/windows/registry"
)

func webview(_ context.Context, desktop string) Check {
	const name = "webview"
	if _, err := os.Stat(desktop); err != nil {
		return ok(name, "not needed without the window")
	}
	const webView2 = `Software\Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}`
	for _, root := range []registry.Key{registry.LOCAL_MACHINE, registry.CURRENT_USER} {
		key, err := registry.OpenKey(root, webView2, registry.QUERY_VALUE|registry.WOW64_32KEY)
		if err != nil {
			continue
		}
		version, _, _ := key.GetStringValue("pv")
		_ = key.Close()
		if version != "" && version != "0.0.0.0" {
			return ok(name, "WebView2 "+version)
		}
	}
	return Check{name, Failed, "the WebView2 runtime is missing", "Run `winget install Microsoft.EdgeWebView2Runtime`."}
}
