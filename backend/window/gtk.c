//go:build linux && cgo && (desktop || dev)

#include <gtk/gtk.h>
#include <webkit2/webkit2.h>
#ifdef GDK_WINDOWING_X11
#include <gdk/gdkx.h>
#endif

#ifdef GDK_WINDOWING_WAYLAND
#include <gdk/gdkwayland.h>
#endif

#include "_cgo_export.h"

static GtkWindow *window;
static WebKitWebView *view;
static GtkWidget *menubar;
static GtkCssProvider *style;
static char *page_uri;

static gboolean on_idle(gpointer call) {
	berthCall((uintptr_t)call);
	return G_SOURCE_REMOVE;
}

void berth_post(uintptr_t call) { g_idle_add_full(G_PRIORITY_DEFAULT, on_idle, (gpointer)call, NULL); }

static void find_view(GtkWidget *widget, gpointer unused) {
	if (WEBKIT_IS_WEB_VIEW(widget))
		view = WEBKIT_WEB_VIEW(widget);
	else if (GTK_IS_CONTAINER(widget))
		gtk_container_foreach(GTK_CONTAINER(widget), find_view, NULL);
}

static void on_terminated(WebKitWebView *v, WebKitWebProcessTerminationReason reason, gpointer ended) {
	if (reason != WEBKIT_WEB_PROCESS_TERMINATED_BY_API)
		berthCall((uintptr_t)ended);
}

// A dropped link or file must not replace the page.
static gboolean on_policy(WebKitWebView *v, WebKitPolicyDecision *decision, WebKitPolicyDecisionType type, gpointer unused) {
	if (type != WEBKIT_POLICY_DECISION_TYPE_NAVIGATION_ACTION)
		return FALSE;
	WebKitNavigationAction *action = webkit_navigation_policy_decision_get_navigation_action(WEBKIT_NAVIGATION_POLICY_DECISION(decision));
	if (g_str_has_prefix(webkit_uri_request_get_uri(webkit_navigation_action_get_request(action)), page_uri))
		return FALSE;
	webkit_policy_decision_ignore(decision);
	return TRUE;
}

// WebKit sends a key that the page left alone through GTK again, and skips the next one to arrive. If
// a dialog or a menu took that echo, the user's next key would be lost; a Shift is lost instead.
static void on_grab(GtkWidget *widget, gboolean released, gpointer unused) {
	if (!released || !gtk_widget_get_realized(widget))
		return;
	GdkEvent *event = gdk_event_new(GDK_KEY_PRESS);
	event->key.window = g_object_ref(gtk_widget_get_window(widget));
	event->key.keyval = GDK_KEY_Shift_L;
	event->key.is_modifier = TRUE;
	gdk_event_set_device(event, gdk_seat_get_keyboard(gdk_display_get_default_seat(gtk_widget_get_display(widget))));
	gtk_widget_event(widget, event);
	event->type = GDK_KEY_RELEASE;
	gtk_widget_event(widget, event);
	gdk_event_free(event);
}

void berth_adopt(uintptr_t renderer_ended) {
	GList *toplevels = gtk_window_list_toplevels();
	for (GList *t = toplevels; t && !view; t = t->next)
		find_view(t->data, NULL);
	g_list_free(toplevels);
	window = GTK_WINDOW(gtk_widget_get_toplevel(GTK_WIDGET(view)));
	page_uri = g_strdup(webkit_web_view_get_uri(view));
	g_signal_connect(view, "web-process-terminated", G_CALLBACK(on_terminated), (gpointer)renderer_ended);
	g_signal_connect(view, "decide-policy", G_CALLBACK(on_policy), NULL);
	g_signal_connect(view, "grab-notify", G_CALLBACK(on_grab), NULL);
	// The page talks only to the host, on loopback. WebKit would send that, token and all, to the user's proxy.
	webkit_website_data_manager_set_network_proxy_settings(webkit_web_view_get_website_data_manager(view), WEBKIT_NETWORK_PROXY_MODE_NO_PROXY, NULL);
	// Without this the page cannot paste an image.
	webkit_settings_set_javascript_can_access_clipboard(webkit_web_view_get_settings(view), TRUE);

	// F10 belongs to the program in the terminal: htop and mc quit with it.
	g_object_set(gtk_settings_get_default(), "gtk-menu-bar-accel", "", NULL);
	GtkBox *box = GTK_BOX(gtk_bin_get_child(GTK_BIN(window)));
	menubar = gtk_menu_bar_new();
	gtk_widget_set_name(menubar, "berth-menus");
	style = gtk_css_provider_new();
	gtk_style_context_add_provider_for_screen(gtk_window_get_screen(window), GTK_STYLE_PROVIDER(style), GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
	gtk_box_pack_start(box, menubar, FALSE, FALSE, 0);
	gtk_box_reorder_child(box, menubar, 0);
	gtk_widget_show(menubar);
	gtk_widget_grab_focus(GTK_WIDGET(view));
}

void berth_revive(void) {
	webkit_web_view_terminate_web_process(view);
	webkit_web_view_load_uri(view, page_uri);
	gtk_widget_grab_focus(GTK_WIDGET(view));
}

// A Wayland compositor raises only a window that shows a token. GTK spends this one on the next present.
void berth_activate(const char *token) {
#ifdef GDK_WINDOWING_WAYLAND
	GdkDisplay *display = gtk_widget_get_display(GTK_WIDGET(window));
	if (*token && GDK_IS_WAYLAND_DISPLAY(display))
		gdk_wayland_display_set_startup_notification_id(display, token);
#endif
}

void berth_raise(void) {
	guint32 now = GDK_CURRENT_TIME;
#ifdef GDK_WINDOWING_X11
	// A window manager grants the focus only to a request newer than the user's last input.
	GdkWindow *surface = gtk_widget_get_window(GTK_WIDGET(window));
	if (GDK_IS_X11_WINDOW(surface))
		now = gdk_x11_get_server_time(surface);
#endif
	gtk_window_present_with_time(window, now);
}

// The menu bar takes the page's colours. GTK's own dark setting must stay the system's: WebKit shows
// it to the page, whose "system" theme would otherwise follow itself.
void berth_set_dark(bool dark) {
	char *css = g_strdup_printf(
		"#berth-menus { background: %s; box-shadow: inset 0 -1px %s; }"
		"#berth-menus > menuitem:not(:hover) { color: %s; }",
		dark ? "#1a1e24" : "#f4f5f6", dark ? "#292f38" : "#e0e3e7", dark ? "#dde2ea" : "#20262f");
	gtk_css_provider_load_from_data(style, css, -1, NULL);
	g_free(css);
}

void berth_set_system_dark(bool dark) {
	g_object_set(gtk_settings_get_default(), "gtk-application-prefer-dark-theme", (gboolean)dark, NULL);
}

static void destroy(GtkWidget *widget, gpointer unused) { gtk_widget_destroy(widget); }

void berth_menus_clear(void) {
	gtk_menu_shell_cancel(GTK_MENU_SHELL(menubar));
	gtk_container_foreach(GTK_CONTAINER(menubar), destroy, NULL);
}

static void append(void *menu, GtkWidget *item) {
	gtk_menu_shell_append(GTK_MENU_SHELL(menu), item);
	gtk_widget_show_all(item);
}

void *berth_menu_add(const char *title) {
	GtkWidget *item = gtk_menu_item_new_with_label(title), *menu = gtk_menu_new();
	gtk_menu_item_set_submenu(GTK_MENU_ITEM(item), menu);
	append(menubar, item);
	return menu;
}

void berth_menu_separate(void *menu) { append(menu, gtk_separator_menu_item_new()); }

static void on_activate(GtkMenuItem *item, gpointer run) { berthCall((uintptr_t)run); }

void berth_menu_entry(void *menu, const char *label, const char *key, uintptr_t run) {
	GtkWidget *item = gtk_menu_item_new(), *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 32);
	GtkWidget *shortcut = gtk_label_new(key);
	gtk_style_context_add_class(gtk_widget_get_style_context(shortcut), GTK_STYLE_CLASS_DIM_LABEL);
	gtk_box_pack_start(GTK_BOX(row), gtk_label_new(label), FALSE, FALSE, 0);
	gtk_box_pack_end(GTK_BOX(row), shortcut, FALSE, FALSE, 0);
	gtk_container_add(GTK_CONTAINER(item), row);
	atk_object_set_name(gtk_widget_get_accessible(item), label);
	g_signal_connect(item, "activate", G_CALLBACK(on_activate), (gpointer)run);
	append(menu, item);
}

static void hide(GtkWidget *widget, gpointer unused) { gtk_widget_hide(widget); }

void *berth_dialog(const char *title, const char *text, const char *dismiss) {
	GtkWidget *dialog = gtk_message_dialog_new(window, GTK_DIALOG_MODAL, GTK_MESSAGE_OTHER, GTK_BUTTONS_NONE, "%s", title);
	gtk_message_dialog_format_secondary_text(GTK_MESSAGE_DIALOG(dialog), "%s", text);
	gtk_window_set_title(GTK_WINDOW(dialog), title);
	// Where GTK draws the title bar, as on Wayland, it would put the title right above the same heading.
	GtkWidget *bar = gtk_window_get_titlebar(GTK_WINDOW(dialog));
	if (bar && GTK_IS_CONTAINER(bar))
		gtk_container_foreach(GTK_CONTAINER(bar), hide, NULL);
	gtk_dialog_add_button(GTK_DIALOG(dialog), dismiss, GTK_RESPONSE_CANCEL);
	return dialog;
}

void berth_dialog_choice(void *dialog, const char *label, int choice) {
	GtkWidget *button = gtk_dialog_add_button(GTK_DIALOG(dialog), label, choice);
	if (choice == 0) {
		gtk_widget_grab_default(button);
		gtk_widget_grab_focus(button);
	}
}

int berth_dialog_run(void *dialog) {
	int response = gtk_dialog_run(GTK_DIALOG(dialog));
	gtk_widget_destroy(dialog);
	return response;
}

// An open dialog runs a loop of its own, inside which the main one cannot end.
void berth_close_dialogs(void) {
	GList *toplevels = gtk_window_list_toplevels();
	for (GList *t = toplevels; t; t = t->next)
		if (GTK_IS_DIALOG(t->data))
			gtk_dialog_response(GTK_DIALOG(t->data), GTK_RESPONSE_CANCEL);
	g_list_free(toplevels);
}
