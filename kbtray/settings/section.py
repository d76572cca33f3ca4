import msgspec


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of the settings file. A misspelt key is an error, not a silent default."""
