"""Tests use kbtray's windows with real keys and clicks (`driver`), and ask what they show (`probe`)."""
