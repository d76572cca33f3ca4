"""kbtray's own codec for the long connection's frames is checked against Google's protobuf runtime."""

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
from hypothesis import given
from hypothesis import strategies as st

from kbtray.feishu.inbox.frames import Frame

SCHEMA = """
name: "frame.proto"
message_type {
  name: "Header"
  field { name: "key" number: 1 label: LABEL_REQUIRED type: TYPE_STRING }
  field { name: "value" number: 2 label: LABEL_REQUIRED type: TYPE_STRING }
}
message_type {
  name: "Frame"
  field { name: "seq_id" number: 1 label: LABEL_REQUIRED type: TYPE_UINT64 }
  field { name: "log_id" number: 2 label: LABEL_REQUIRED type: TYPE_UINT64 }
  field { name: "service" number: 3 label: LABEL_REQUIRED type: TYPE_INT32 }
  field { name: "method" number: 4 label: LABEL_REQUIRED type: TYPE_INT32 }
  field { name: "headers" number: 5 label: LABEL_REPEATED type_name: "Header" type: TYPE_MESSAGE }
  field { name: "payload_encoding" number: 6 label: LABEL_OPTIONAL type: TYPE_STRING }
  field { name: "payload_type" number: 7 label: LABEL_OPTIONAL type: TYPE_STRING }
  field { name: "payload" number: 8 label: LABEL_OPTIONAL type: TYPE_BYTES }
  field { name: "log_id_new" number: 9 label: LABEL_OPTIONAL type: TYPE_STRING }
}
"""
POOL = descriptor_pool.DescriptorPool()
POOL.Add(text_format.Parse(SCHEMA, descriptor_pb2.FileDescriptorProto()))
ProtobufFrame = message_factory.GetMessageClass(POOL.FindMessageTypeByName("Frame"))

LONG, SHORT, TEXT = st.integers(0, 2**64 - 1), st.integers(0, 2**31 - 1), st.text(max_size=200)
NUMBERS = st.fixed_dictionaries({"seq_id": LONG, "log_id": LONG, "service": SHORT, "method": SHORT})
OTHERS = st.dictionaries(st.sampled_from(["payload_encoding", "payload_type", "log_id_new"]), TEXT)


@given(NUMBERS, st.dictionaries(TEXT, TEXT, max_size=3), st.binary(max_size=200), OTHERS)
def test_a_frame_is_read_and_written_as_protobuf_does(numbers, headers, payload, others):
    pairs = [{"key": key, "value": value} for key, value in headers.items()]
    data = ProtobufFrame(**numbers, **others, headers=pairs, payload=payload or None).SerializeToString()
    frame = Frame.decode(data)
    assert frame == Frame(**numbers, headers=headers, payload=payload, others=frame.others)
    assert frame.encode() == data
