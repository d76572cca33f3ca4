"""This package starts kbtray's child processes, and lets its processes talk to each other."""
