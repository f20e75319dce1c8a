#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

// A uintptr_t is the handle of a Go func. Only berth_post may be called off GTK's thread.
void berth_post(uintptr_t call);
void berth_adopt(uintptr_t renderer_ended);
void berth_revive(void);
void berth_activate(const char *token);
void berth_raise(void);
void berth_set_dark(bool dark);
void berth_set_system_dark(bool dark);

void berth_menus_clear(void);
void *berth_menu_add(const char *title);
void berth_menu_separate(void *menu);
void berth_menu_entry(void *menu, const char *label, const char *key, uintptr_t run);

void *berth_dialog(const char *title, const char *text, const char *dismiss);
void berth_dialog_choice(void *dialog, const char *label, int choice);
int berth_dialog_run(void *dialog);
void berth_close_dialogs(void);
