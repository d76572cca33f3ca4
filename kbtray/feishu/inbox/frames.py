"""This module codes the long connection's frames. They are protobuf, but too plain to be worth its runtime's memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field

CONTROL, DATA = 0, 1
_VARINT, _BYTES = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}
_SEQ_ID, _LOG_ID, _SERVICE, _METHOD, _HEADER, _PAYLOAD = 1, 2, 3, 4, 5, 8


@dataclass(frozen=True)
class Frame:
    """A Frame is one message on the long connection: a ping, its answer, or all or part of an event."""

    seq_id: int = 0
    log_id: int = 0
    service: int = 0
    method: int = CONTROL
    headers: dict[str, str] = field(default_factory=dict)
    payload: bytes = b""
    others: tuple[tuple[int, int | bytes], ...] = ()  # An acknowledgement sends unknown fields back.

    @classmethod
    def decode(cls, data: bytes) -> "Frame":
        """Read a frame, or raise ValueError if the data is not one."""
        numbers, headers, payload, others = {}, {}, b"", []
        for number, value in _fields(data):
            if isinstance(value, int) and number <= _METHOD:
                numbers[number] = value
            elif isinstance(value, bytes) and number == _HEADER:
                pair = {part: text.decode() for part, text in _fields(value) if isinstance(text, bytes)}
                headers[pair.get(1, "")] = pair.get(2, "")
            elif isinstance(value, bytes) and number == _PAYLOAD:
                payload = value
            else:
                others.append((number, value))
        seq_id, log_id, service, method = (numbers.get(n, 0) for n in (_SEQ_ID, _LOG_ID, _SERVICE, _METHOD))
        return cls(seq_id, log_id, service, method, headers, payload, tuple(others))

    def encode(self) -> bytes:
        numbers = {_SEQ_ID: self.seq_id, _LOG_ID: self.log_id, _SERVICE: self.service, _METHOD: self.method}
        fields: list[tuple[int, int | bytes]] = [*numbers.items(), *self.others]
        for key, text in self.headers.items():
            fields.append((_HEADER, _field(1, key.encode()) + _field(2, text.encode())))
        if self.payload:
            fields.append((_PAYLOAD, self.payload))
        return b"".join(_field(*each) for each in sorted(fields, key=lambda each: each[0]))


def _field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3 | _VARINT) + _varint(value)
    return _varint(number << 3 | _BYTES) + _varint(len(value)) + value


def _varint(value: int) -> bytes:
    data = bytearray()
    while value > 0x7F:
        data.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*data, value])


def _fields(data: bytes) -> Iterator[tuple[int, int | bytes]]:
    position = 0

    def varint() -> int:
        nonlocal position
        value = 0
        for place, byte in enumerate(data[position : position + 10]):
            value |= (byte & 0x7F) << 7 * place
            if byte < 0x80:
                position += place + 1
                return value
        raise ValueError("a number is cut short")

    while position < len(data):
        number, wire_type = divmod(varint(), 8)
        if wire_type == _VARINT:
            yield number, varint()
            continue
        size = varint() if wire_type == _BYTES else _FIXED_SIZES.get(wire_type, len(data))
        if position + size > len(data):
            raise ValueError("a field is cut short")
        if wire_type == _BYTES:
            yield number, data[position : position + size]
        position += size
