"""This module defines the base classes of the tables in the settings file."""

import msgspec


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A Section is one table of the settings file. A misspelt key is an error, not a silent default."""


class SharingSection(Section, frozen=True, kw_only=True):
    """A SharingSection sets up a place to which notes are sent. `privacy.may_send` reads these two switches.

    They are keyword-only, which lists them after the keys of the table that inherits them.
    """

    send_private: bool = False  # whether private notes may go there
    send_own_files: bool = False  # whether the user's own files may go there
