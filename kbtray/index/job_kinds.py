"""This module declares the index's jobs. There is at most one of each kind."""

import msgspec

from kbtray.jobs.kinds import JobKind, Lane, NoPayload


class IndexOrder(msgspec.Struct, frozen=True):
    """An IndexOrder says what to do besides indexing the notes that have changed."""

    verify: bool = False  # Check the index's files for damage.
    rebuild: bool = False  # Throw the index away first.


class EmbedOrder(msgspec.Struct, frozen=True):
    """An EmbedOrder says whether the user has asked for the vectors. If so, they are made even on battery."""

    is_asked_for: bool = False


INDEX = JobKind("index", IndexOrder, Lane.BACKGROUND, "kbtray.engine.index_sync:scan_and_index")
MERGE = JobKind("merge", NoPayload, Lane.BACKGROUND, "kbtray.index.indexer:merge_segments")
EMBED = JobKind("embed", EmbedOrder, Lane.BACKGROUND, "kbtray.index.indexer:make_vectors")
