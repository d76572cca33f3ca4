"""Turning links, text and files into notes."""
