"""Mirrors Feishu documents into the vault, and answers questions about them."""
