package doctor

import "context"

func webview(context.Context, string) Check { return ok("webview", "WebKit, which is part of macOS") }
