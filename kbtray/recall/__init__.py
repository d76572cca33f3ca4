"""Getting back what was saved: summaries, answers, reviews and merge suggestions."""
