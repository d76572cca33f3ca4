"""Search by meaning: a local embedding model, its vectors, and the child process that holds both."""
