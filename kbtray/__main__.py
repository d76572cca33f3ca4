"""This module lets `python -m kbtray` run the command line."""

from kbtray.cli import main

main()
