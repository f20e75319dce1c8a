//go:build darwin && cgo && (desktop || dev)

#import <Cocoa/Cocoa.h>
#include <signal.h>
#include <unistd.h>

#include "cocoa.h"

void berth_prepare(void) {
	@autoreleasepool {
		// A letter that is held repeats, and does not open the picker of accents.
		[[NSUserDefaults standardUserDefaults] registerDefaults:@{@"ApplePressAndHoldEnabled" : @NO}];
	}
}

void berth_hear_logout(void) {
	dispatch_async(dispatch_get_main_queue(), ^{
		// The toolkit answers every request to quit with a refusal, which would cancel a logout. So the
		// window ends as it does on a signal, and keeps this thread from answering meanwhile.
		[[[NSWorkspace sharedWorkspace] notificationCenter] addObserverForName:NSWorkspaceWillPowerOffNotification
			object:nil
			queue:nil
			usingBlock:^(NSNotification *note) {
				kill(getpid(), SIGTERM);
				[NSThread sleepForTimeInterval:5];
			}];
	});
}

// Only the title bar changes. The page's "system" theme follows the window's own appearance.
void berth_set_dark(bool dark) {
	dispatch_async(dispatch_get_main_queue(), ^{
		for (NSWindow *window in [NSApp windows]) {
			if ([window isKindOfClass:[NSPanel class]] || !([window styleMask] & NSWindowStyleMaskTitled))
				continue;
			[window setTitlebarAppearsTransparent:YES];
			NSView *bar = [[window standardWindowButton:NSWindowCloseButton] superview];
			[bar setAppearance:[NSAppearance appearanceNamed:(dark ? NSAppearanceNameDarkAqua : NSAppearanceNameAqua)]];
		}
	});
}
