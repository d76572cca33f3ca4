"""This package syncs the user's highlights and thoughts from WeRead's official gateway."""
