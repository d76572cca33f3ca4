"""This package defines jobs, keeps them on disk until they are done, and has the workers that run them."""
