"""Reviews and briefs, made from templates in the vault."""
