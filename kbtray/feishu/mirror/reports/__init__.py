"""This package exports, audits and counts the mirrored documents, without calling Feishu."""
