"""This package holds the small things that every other one uses: errors, events, addresses and folders."""
