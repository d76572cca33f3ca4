"""What the client must know about an endpoint, and the endpoints of the inbox."""

from dataclasses import dataclass

Limits = tuple[tuple[int, float], ...]  # Feishu's own ceilings, as (calls, seconds)


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str  # below /open-apis, with {names} for its variable parts
    limits: Limits
    page_size: int = 0  # the largest, if it is paged
    repeatable: bool = True  # whether it may be sent again when its reply was lost


_IM: Limits = ((50, 1), (1000, 60))

LIST_CHATS = Endpoint("GET", "/im/v1/chats", _IM, page_size=100)
LIST_MESSAGES = Endpoint("GET", "/im/v1/messages", _IM, page_size=50)
GET_MESSAGE = Endpoint("GET", "/im/v1/messages/{message_id}", _IM)
GET_RESOURCE = Endpoint("GET", "/im/v1/messages/{message_id}/resources/{key}", _IM)
REACT = Endpoint("POST", "/im/v1/messages/{message_id}/reactions", _IM)
