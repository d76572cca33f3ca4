"""Feishu and Lark. The modules here are the client and set-up that `inbox`, `docs` and `bitable` share."""
