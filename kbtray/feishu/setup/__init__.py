"""This package holds the steps of setting Feishu up, which the settings pages and the commands share."""
