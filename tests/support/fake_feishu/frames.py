"""The long connection's one protobuf message."""

from dataclasses import dataclass, field

CONTROL, DATA = 0, 1


@dataclass
class Frame:
    seq_id: int
    log_id: int
    service: int
    method: int
    headers: dict[str, str] = field(default_factory=dict)
    payload: bytes = b""

    def encode(self):
        headers = [
            (5, _pack([(1, key.encode()), (2, value.encode())])) for key, value in self.headers.items()
        ]
        required = enumerate([self.seq_id, self.log_id, self.service, self.method], 1)
        # The optional strings are sent too, since a reader has to step over them.
        return _pack([*required, *headers, (6, b"json"), (7, b""), (8, self.payload), (9, b"log")])

    @classmethod
    def decode(cls, data):
        """Raises ValueError for anything but a whole frame with its four required fields."""
        try:
            fields = list(_unpack(data))
            values = dict(fields)
            pairs = [dict(_unpack(value)) for number, value in fields if number == 5]
            headers = {pair[1].decode(): pair[2].decode() for pair in pairs}
            return cls(values[1], values[2], values[3], values[4], headers, values.get(8, b""))
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"not a frame: {error!r}") from error


def _varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)


def _pack(fields):
    return b"".join(
        _varint(number << 3) + _varint(value)
        if isinstance(value, int)
        else _varint(number << 3 | 2) + _varint(len(value)) + value
        for number, value in fields
    )


def _read_varint(data, at):
    number = shift = 0
    while data[at] & 0x80:
        number, shift, at = number | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return number | data[at] << shift, at + 1


def _unpack(data):
    at = 0
    while at < len(data):
        tag, at = _read_varint(data, at)
        value, at = _read_varint(data, at)
        if tag & 7 == 2 and at + value <= len(data):
            value, at = data[at : at + value], at + value
        elif tag & 7:
            raise ValueError(f"not a frame: field {tag >> 3} is cut short or of the wrong type")
        yield tag >> 3, value
