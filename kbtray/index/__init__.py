"""The search index. It is derived from the vault and can always be rebuilt."""
