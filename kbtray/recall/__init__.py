"""This package brings back what was saved, as summaries, answers, digests and suggestions for tidying up."""
