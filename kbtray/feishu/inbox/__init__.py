"""Messages sent to a group or to the bot become notes."""
