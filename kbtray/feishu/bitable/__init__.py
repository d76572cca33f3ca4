"""Two-way sync between the vault and one Bitable table."""
