"""Words, normalisation and keywords."""
