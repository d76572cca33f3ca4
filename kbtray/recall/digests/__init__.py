"""This package writes digests: reviews of a week or a month, and briefs on a topic. Each is made from a template."""
