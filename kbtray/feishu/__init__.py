"""Feishu and Lark: the inbox."""
