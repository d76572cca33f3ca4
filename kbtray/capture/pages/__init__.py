"""This package turns a pending link into a note, by fetching its page and saving its text and images."""
