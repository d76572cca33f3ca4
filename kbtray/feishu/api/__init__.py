"""This package calls Feishu's API, with one token, one rate limiter and one monthly budget."""
