"""The settings window. Each change is saved and applied as it is made."""
