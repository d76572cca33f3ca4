"""Whichever process holds the engine lock runs the sources, the jobs and the index writes."""
