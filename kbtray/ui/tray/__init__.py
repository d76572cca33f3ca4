"""This package holds the tray icon, its menu and its notifications."""
