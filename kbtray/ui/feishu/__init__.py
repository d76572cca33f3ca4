"""This package holds the parts that set Feishu up, which the settings pages and the welcome window share."""
