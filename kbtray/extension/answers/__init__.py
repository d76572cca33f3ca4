"""This package has the functions that answer the extension's requests. `session.ANSWERS` lists them."""
