"""Which notes a model may be sent."""

from kbtray.service_secrets import is_loopback
from kbtray.settings.llm import Llm
from kbtray.vault.note import Note


def may_read(settings: Llm, note: Note) -> bool:
    """Whether any of this note, or of its attachments, may be sent to the model."""
    if not settings.base_url:
        return False
    if not _is_remote(settings):
        return True
    return note.may_leave(send_private=settings.send_private, send_own_files=settings.send_own_files)


def _is_remote(settings: Llm) -> bool:
    """Anything but this computer. Ollama passes its `-cloud` models on to its own servers."""
    models = (settings.model, settings.vision_model)
    return not is_loopback(settings.base_url) or any(name.endswith(("-cloud", ":cloud")) for name in models)
