//go:build darwin && cgo && (desktop || dev)

#include <stdbool.h>

// Any thread may call these. berth_prepare comes before the toolkit starts.
void berth_prepare(void);
void berth_hear_logout(void);
void berth_set_dark(bool dark);
