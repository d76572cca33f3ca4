"""This module joins the features into the app that the tray, the commands and the MCP server work with."""

import functools
import logging
from typing import TYPE_CHECKING

from kbtray.context import Context
from kbtray.core.errors import KbtrayError, PassingError, WaitError, own_fault
from kbtray.core.loading import load
from kbtray.features import all_features
from kbtray.jobs import shared_kinds
from kbtray.jobs.kinds import AnyKind, Job, JobKind, Outcome
from kbtray.text.folding import printable

if TYPE_CHECKING:
    from kbtray.index.indexer import Indexer

log = logging.getLogger(__name__)


class App(Context):
    """An App is a context that also knows the search index, and can run every feature's jobs."""

    @functools.cached_property
    def indexer(self) -> "Indexer":
        """Return the indexer. It is loaded late, since a process that only saves a link can do without NumPy."""
        indexer: Indexer = self.shared(load("kbtray.index.indexer:Indexer"))
        return indexer

    @functools.cached_property
    def job_kinds(self) -> dict[str, AnyKind]:
        modules = [load(feature.job_kinds) for feature in all_features() if feature.job_kinds]
        values = [value for module in (*modules, shared_kinds) for value in vars(module).values()]
        return {value.name: value for value in values if isinstance(value, JobKind)}

    def attempt(self, job: Job) -> Outcome:
        """Run a job once, on this thread, and say how it ended. This never raises."""
        try:
            kind = self.job_kinds[job.kind]
            context = self.in_vault_of(job.key) if kind.follows_note else self
            load(kind.handler)(context, job.key, kind.payload_of(job))
        except WaitError as error:
            return Outcome(printable(str(error)), error.code, wait=error.seconds)
        except KbtrayError as error:
            return Outcome(printable(str(error)), error.code, may_pass=isinstance(error, PassingError))
        except Exception as error:
            log.exception("A %s job failed", job.kind)
            return Outcome(own_fault(error))
        return Outcome()
