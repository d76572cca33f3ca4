"""This package connects kbtray to Feishu and Lark.

Its three features are `inbox`, `mirror` and `bitable`. They share the client in `api`, and the steps in `setup`.
"""
