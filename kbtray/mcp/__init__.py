"""This package lets an AI assistant search and add notes over the Model Context Protocol."""
