"""This package makes network connections, within the limits and the private-address rule."""
