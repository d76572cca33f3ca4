"""This package writes files and databases so that a crash, a full disk or another writer loses nothing."""
