"""This package has a speech model transcribe voice messages and, when the user asks, any other recording."""
