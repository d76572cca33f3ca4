from kbtray.context import Context
from kbtray.part import Part


def mirror_part(context: Context) -> Part:
    return Part()
