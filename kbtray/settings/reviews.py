"""This module defines the `[reviews]` and `[mcp]` tables of the settings."""

from kbtray.settings.section import SharingSection


class ReviewSettings(SharingSection, frozen=True):
    """These settings say which summaries and reviews are written unasked, and whether reviews are sent to Feishu."""

    summaries: bool = True  # This covers suggested tags too.
    weekly: bool = True
    monthly: bool = True
    send_to_feishu: bool = False
    feishu_chat: str = ""  # empty for the inbox's first group


class McpSettings(SharingSection, frozen=True, kw_only=True):
    """These settings say what an assistant that is connected over MCP may read, and whether it may add notes."""

    save: bool = True
