"""This package searches by meaning, with a local embedding model, its vectors, and a child that holds both."""
