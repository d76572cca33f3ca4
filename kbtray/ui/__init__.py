"""The tray, the popup and the other windows."""
