"""This package reduces a page's markup to one plain form for each kind of content."""
