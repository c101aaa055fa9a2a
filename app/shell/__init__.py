"""The window around the tabs: start-up, menus and the status bar."""
