"""Feishu's jobs and sources."""

from kbtray.context import Context
from kbtray.part import Part


def feishu_part(context: Context) -> Part:
    return Part()
