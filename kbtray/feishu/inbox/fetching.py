"""This module asks Feishu for what an event or a listing has left out: a bundle's messages, and cards' originals."""

from msgspec.structs import replace

from kbtray.context import Context
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.endpoints import GET_MESSAGE
from kbtray.feishu.api.refusals import GoneError, RefusalError
from kbtray.feishu.api.shapes import Json, Query, items_of
from kbtray.feishu.inbox.cards import is_partial, needs_a_call
from kbtray.feishu.inbox.message import Message, from_history

FLAT_FORM = {"with_sender_name": "true"}
FULL_FORM = {**FLAT_FORM, "card_msg_content_type": "user_card_content"}
_OTHER_TENANT = 232010


class LeftOutError(PassingError):
    """Feishu has answered, but still without all of the message."""

    def __init__(self) -> None:
        super().__init__(tr("Feishu has sent only part of a message. kbtray will ask again."))


def may_be_the_forms_fault(error: KbtrayError) -> bool:
    """Say whether the flat form is worth a try. Feishu answers the full form of some messages with HTTP 500."""
    return isinstance(error, PassingError) or type(error) is RefusalError


def messages_in(page: Json, form: Query) -> list[Message]:
    return [replace(from_history(item), is_flattened=form == FLAT_FORM) for item in items_of([page])]


class Fetched:
    """Fetched holds as much of a message as can be had now. Making one calls Feishu, if anything is missing.

    `failures` says why parts are still missing. A part that can never be had has no entry there.
    """

    def __init__(self, context: Context, message: Message, *, bulk: bool) -> None:
        self.failures: list[KbtrayError] = []
        self.message = message
        self.children: list[Message] = []
        self._client, self._bulk = client_of(context), bulk
        self._outer_id = message.id
        if needs_a_call(message):
            self.message, *children = self._fetch(message)
            found = [
                each for child in children for each in (self._fetch(child) if is_partial(child) else [child])
            ]
            self.children = list({child.id: child for child in found}.values())

    def _fetch(self, message: Message) -> list[Message]:
        """Return the best copy of a message, followed by the messages that it holds."""
        if any(isinstance(failure, WaitError) for failure in self.failures):
            return [message]
        items, failure = self._ask(message.id, FULL_FORM)
        # The flat form would add nothing to a card, which has come in that form already.
        if failure and may_be_the_forms_fault(failure) and message.kind != "interactive":
            items, second_failure = self._ask(message.id, FLAT_FORM)
            failure = second_failure or failure
        copy = next((item for item in items if item.id == message.id), message)
        if not (copy.is_recalled or (is_partial(copy) and message.kind == "interactive")):
            fresh = {name: getattr(copy, name) for name in ("kind", "content", "mentions", "is_flattened")}
            message = replace(message, **fresh)
        children = [item for item in items if item.id != message.id]
        is_missing = not children if message.kind == "merge_forward" else is_partial(message)
        if is_missing and not (copy.is_recalled or self._is_final(message, failure)):
            self.failures.append(failure or LeftOutError())
        return [message, *children]

    def _ask(self, message_id: str, form: Query) -> tuple[list[Message], KbtrayError | None]:
        try:
            page = self._client.call(GET_MESSAGE, form, bulk=self._bulk, message_id=message_id)
        except KbtrayError as error:
            return [], error
        return messages_in(page, form), None

    def _is_final(self, message: Message, failure: KbtrayError | None) -> bool:
        if not isinstance(failure, RefusalError):
            return False
        # Its bundle has just been read, so a known refusal of a child is about the chat that it came from.
        is_out_of_reach = message.id != self._outer_id and type(failure) is not RefusalError
        return is_out_of_reach or isinstance(failure, GoneError) or failure.number == _OTHER_TENANT
