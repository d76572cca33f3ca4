"""This module recognises the label that closes a passage in a book's note, such as ` · loc. 120–123 · 2016-03-05`."""

import re

# The user may write on after a place or a day, and Obsidian puts a block's id there. A bare dot must end its line.
LABEL = re.compile(
    r" ·(?: (?P<unit>(?:loc|p)\. (?:\d+:)?)(?P<start>\d{1,12})(?:–(?P<end>\d{1,12}))?)?"
    r"(?:(?: ·)? (?P<day>\d{4}-\d\d-\d\d))?(?=[ \t]*$|(?<=\d)(?!\d))",
    re.MULTILINE,
)
