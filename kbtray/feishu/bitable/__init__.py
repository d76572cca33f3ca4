"""This package syncs the vault with one Bitable table in both directions. Start reading at `sync`."""
