"""This package imports bookmarks and the exports of read-later services. `formats` lists what it can read."""
