from kbtray.context import Context
from kbtray.part import Part


def bitable_part(context: Context) -> Part:
    return Part()
