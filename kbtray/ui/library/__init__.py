"""This package holds the library, where notes are browsed, read and organised. `window` puts it together."""
