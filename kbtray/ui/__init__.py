"""This package holds the tray, the search popup and the other windows. `shell` joins them to the engine."""
