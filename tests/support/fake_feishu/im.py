"""Endpoints for chats and messages."""

from functools import partial

from .auth import check_bot
from .messages import TENANT_KEY, Image
from .routing import ApiError, Reply, Route, json_object, paginate, require

EMOJI = ("DONE", "OK", "THUMBSUP", "CheckMark", "CrossMark", "Get", "OnIt")
# The same refusal has one code on the message endpoints and another on downloads.
MESSAGE_CODES = {"not a member": 230002, "no permission": 230027, "restricted": 231203, "hidden": 230073}
DOWNLOAD_CODES = {"not a member": 234004, "no permission": 234009, "restricted": 234038, "hidden": 234040}


def list_chats(fake, request):
    check_bot(fake, 232025)
    chats = [chat for chat in fake.chats.values() if chat.chat_type == "group" and chat.bot_is_member]
    if request.choice("sort_type", "ByCreateTimeAsc", "ByActiveTimeDesc") == "ByActiveTimeDesc":
        chats.sort(key=lambda chat: -chat.messages[-1].create_ms if chat.messages else 0)
    return paginate(fake, request, chats, _chat_item, largest=100)


def list_messages(fake, request):
    kind = request.choice("container_id_type", "chat", "thread", required=True)
    order = request.choice("sort_type", "ByCreateTimeAsc", "ByCreateTimeDesc")
    container = request.query.get("container_id", "")
    require(container.startswith("oc_" if kind == "chat" else "omt_"), "container_id")
    if kind == "chat":
        chat = _readable(fake, fake.chats.get(container))
        replies = chat.topics and fake.quirks.topic_replies_listed
        replies = replies and not request.flag("only_thread_root_messages")
        messages = _within_times(fake, request, chat.messages)
        messages = [each for each in messages if replies or not each.is_thread_reply]
    else:
        messages = [
            each
            for each in fake.messages.values()
            if each.thread_id == container and not each.upper_message_id
        ]
        chat = _readable(fake, messages[0].chat if messages else None)
        messages.sort(key=lambda each: each.create_ms)
    now = fake.clock()
    messages = [each for each in messages if each.listed_from <= now and not _hidden(each)]
    if order == "ByCreateTimeDesc":
        messages.reverse()
    return paginate(fake, request, messages, partial(_message_item, request), largest=50)


def get_message(fake, request, message_id):
    message = outermost = fake.messages.get(message_id)
    while outermost and outermost.upper_message_id:
        outermost = fake.messages[outermost.upper_message_id]
    _message(fake, outermost.id if outermost else message_id)
    if message.upper_message_id and message.other_tenant:
        raise ApiError(232010, "Operator and chat can NOT be in different tenants")
    return {"items": [_message_item(request, each) for each in (message, *message.descendants())]}


def download(fake, request, message_id, key):
    kind = request.choice("type", "image", "file", required=True)
    not_here = ApiError(234003, "File not in msg")
    if message_id not in fake.messages or fake.messages[message_id].upper_message_id:
        raise not_here
    message = _message(fake, message_id, DOWNLOAD_CODES)
    _check_not_recalled(message)
    holder = next((each for each in (message, *message.descendants()) if key in each.resources), None)
    if holder is None:
        raise not_here
    forwarded_refused = holder is not message and not fake.quirks.forwarded_downloads
    if forwarded_refused or holder.msg_type in ("sticker", "interactive", "folder"):
        raise ApiError(234043, "Unsupported message type")
    resource = holder.resources[key]
    if isinstance(resource, Image) != (kind == "image"):
        raise not_here
    if resource.too_large:
        raise ApiError(234037, "Downloaded file size exceeds limit")
    return Reply(resource.data, headers={"Content-Type": resource.content_type})


def react(fake, request, message_id):
    reaction = request.json.get("reaction_type")
    require(isinstance(reaction, dict) and reaction.get("emoji_type") in EMOJI, "reaction_type")
    message = _message(fake, message_id, reading=False)
    _check_not_recalled(message)
    require(message.msg_type != "system", "a system message takes no reaction")
    repeat = reaction["emoji_type"] in message.reactions
    require(not (repeat and fake.quirks.repeat_reaction_refused), "the reaction exists")
    message.reactions.append(reaction["emoji_type"])
    return {"reaction_id": fake.new_id(""), "reaction_type": reaction}


def reply(fake, request, message_id):
    message = _message(fake, message_id, reading=False)
    _check_not_recalled(message)
    place = "thread" if request.json.get("reply_in_thread") else "reply_to"
    return _send_as_bot(fake, request, message.chat, **{place: message})


def send(fake, request):
    receiver = request.json.get("receive_id")
    require(isinstance(receiver, str), "receive_id")
    if request.choice("receive_id_type", "chat_id", "open_id", required=True) == "chat_id":
        chat = fake.chats.get(receiver)
    else:
        user = next((chat.owner for chat in fake.chats.values() if chat.owner.open_id == receiver), None)
        chat = user and fake.direct(user)
    return _send_as_bot(fake, request, _joined(fake, chat))


def _send_as_bot(fake, request, chat, **place):
    body = request.json
    content, uuid = json_object(body.get("content")), body.get("uuid", "")
    require(content is not None, "content must be JSON inside a string")
    require(body.get("msg_type") in ("text", "post", "interactive"), "msg_type")
    require(isinstance(uuid, str) and len(uuid) <= 50, "uuid")
    if body["msg_type"] == "text":
        require(content.get("text"), "content.text")
    elif body["msg_type"] == "post":
        content = content.get("zh_cn") or content.get("en_us")
        require(content, "a post is sent under its language")
    earlier = fake.sent_by_uuid.get(uuid)
    if earlier and fake.now_ms() - earlier.create_ms < 3_600_000:
        return earlier.as_item()
    fake.rate_limiter.admit(chat.id, [(5, 1)], code=230020, status=400)
    message = chat.send(body["msg_type"], content, sender=fake.bot, **place)
    if uuid:
        fake.sent_by_uuid[uuid] = message
    return message.as_item()


def _within_times(fake, request, messages):
    start, end = request.number("start_time", -1), request.number("end_time", float("inf"))
    margin = 0 if fake.quirks.inclusive_times else 1
    return [each for each in messages if start + margin <= each.create_ms // 1000 <= end - margin]


def _joined(fake, chat, codes=MESSAGE_CODES):
    check_bot(fake)
    if chat is None or not chat.bot_is_member or chat.status != "normal":
        raise ApiError(codes["not a member"], "The bot is not in the chat")
    return chat


def _readable(fake, chat, codes=MESSAGE_CODES):
    _joined(fake, chat, codes)
    if chat.external or (chat.chat_type == "group" and "im:message.group_msg" not in fake.scopes):
        raise ApiError(codes["no permission"], "Lack of necessary permissions")
    if chat.restricted:
        raise ApiError(codes["restricted"], "The chat is in restricted mode")
    return chat


def _message(fake, message_id, codes=MESSAGE_CODES, *, reading=True):
    message = fake.messages.get(message_id)
    require(message, "message_id")
    (_readable if reading else _joined)(fake, message.chat, codes)
    if _hidden(message):
        raise ApiError(codes["hidden"], "The message is invisible to the operator")
    return message


def _hidden(message):
    return message.create_ms < message.chat.hidden_before * 1000


def _check_not_recalled(message):
    if message.deleted:
        raise ApiError(230110, "The message has been deleted")


def _message_item(request, message):
    original_card = request.query.get("card_msg_content_type") == "user_card_content"
    if original_card and message.breaks_full_form:
        raise ApiError(2200, "Internal Error", 500)
    sender_name = request.flag("with_sender_name")
    return message.as_item(request.route, sender_name=sender_name, original_card=original_card)


def _chat_item(chat):
    return {
        "chat_id": chat.id,
        "name": chat.name,
        "description": "",
        "avatar": "",
        "owner_id": chat.owner.open_id,
        "external": chat.external,
        "tenant_key": TENANT_KEY,
        "chat_status": chat.status,
    }


MESSAGES = "/open-apis/im/v1/messages"
READ = ("im:message:readonly",)
REACT = ("im:message.reactions:write_only",)
SEND = ("im:message:send_as_bot",)
ROUTES = [
    Route("list_chats", "GET", "/open-apis/im/v1/chats", list_chats, ("im:chat:read", "im:chat:readonly")),
    Route("list_messages", "GET", MESSAGES, list_messages, READ),
    Route("get_message", "GET", f"{MESSAGES}/:message_id", get_message, READ),
    Route("download", "GET", f"{MESSAGES}/:message_id/resources/:key", download, READ),
    Route("react", "POST", f"{MESSAGES}/:message_id/reactions", react, REACT),
    Route("reply", "POST", f"{MESSAGES}/:message_id/reply", reply, SEND),
    Route("send", "POST", MESSAGES, send, SEND),
]
