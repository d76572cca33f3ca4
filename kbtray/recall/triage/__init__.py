"""This package lists the notes that await a decision by the user, and carries the decisions out."""
