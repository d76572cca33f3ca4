"""This package finds which Feishu documents have changed, and brings their notes up to date."""
