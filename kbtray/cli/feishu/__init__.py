"""This package holds the `kbtray feishu` commands."""
