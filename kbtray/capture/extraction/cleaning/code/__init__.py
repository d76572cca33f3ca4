"""This package reduces the many ways of marking up a code block to `<pre lang="…">plain text</pre>`."""
