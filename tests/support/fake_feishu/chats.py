"""A chat, and the ways to post into it. Every posting method also takes the options of `Chat.send`."""

import bisect
import json
from dataclasses import dataclass, field, replace
from typing import Any

from .messages import ME, NOBODY, File, Image, Message, User, serialise

FORWARDED = "Merged and Forwarded Message"
UPGRADE = "请升级至最新版本客户端，以查看内容"
UPGRADE_BANNER = "img_v3_02ad_e19fca1f-912a-450e-95de-3c229091b53g"


@dataclass(eq=False)
class Chat:
    fake: Any = field(repr=False)
    id: str
    name: str
    owner: User = ME
    chat_type: str = "group"
    topics: bool = False  # A topic group: every message opens a thread.
    bot_is_member: bool = True
    external: bool = False
    restricted: bool = False
    status: str = "normal"
    hidden_before: float = 0  # When the bot joined, if new members may not see history.
    messages: list = field(default_factory=list, repr=False)

    @property
    def delivers_events(self):
        group_scopes = {"im:message:readonly", "im:message.group_msg"}
        needed = group_scopes if self.chat_type == "group" else {"im:message.p2p_msg:readonly"}
        return self.bot_is_member and self.fake.bot_enabled and needed <= self.fake.scopes

    def send(
        self,
        msg_type,
        content,
        *,
        sender=None,
        mentions=(),
        reply_to=None,
        thread=None,
        at=None,
        lag=0,
        event=None,
        **traits,
    ):
        """Post any type. `content` is a dict, with an Image or File where its key goes, or a raw string.

        mentions: the users behind @_user_1, @_user_2 and so on.
        reply_to, thread: the message that this one quotes, or in whose thread it goes.
        at: its time in seconds. lag: the seconds until history lists it.
        event: whether to raise one. By default only messages from people do.
        traits: fields of Message, such as unsupported_in, breaks_full_form and other_tenant.
        """
        fake, sender = self.fake, sender or self.owner
        with fake.lock:
            ms = fake.now_ms() if at is None else round(at * 1000)
            content, resources = serialise(content)
            times = (ms, ms, fake.clock() + lag)
            message = Message(
                fake.new_id("om_"), self, msg_type, content, resources, sender, *times, **traits
            )
            message.mentions = tuple(mentions)
            if parent := thread or reply_to:
                if thread and not thread.thread_id:
                    thread.thread_id, thread.root_id, thread.parent_id = fake.new_id("omt_"), None, None
                message.root_id, message.parent_id = parent.root_id or parent.id, parent.id
                if thread or self.topics or parent.is_thread_reply:
                    message.thread_id = parent.thread_id
            elif self.topics:
                message.thread_id = fake.new_id("omt_")
            bisect.insort(self.messages, message, key=lambda each: each.create_ms)
            fake.messages[message.id] = message
            if event is None:
                event = sender.sender_type in ("user", "anonymous")
            if event and self.delivers_events:
                message.event = fake.events.publish("im.message.receive_v1", message.as_event())
            return message

    def text(self, words, **options):
        return self.send("text", {"text": words}, **options)

    def post(self, *lines, title="", files=(), markdown=None, wrapped=False, **options):
        """A line is one element or a list. An element is a string, an Image, or a tag as a dict.

        markdown: adds the second copy of the body, `content_v2`. It can show an Image of the lines by its key.
        wrapped: puts it all under `zh_cn`.
        """
        content = {"title": title, "content": _rows(lines)}
        if markdown is not None:
            content["content_v2"] = [[{"tag": "md", "text": markdown}]]
        if files:
            content["files"] = [
                {"file_key": file, "file_name": file.name, "is_folder": False} for file in files
            ]
        return self.send("post", {"zh_cn": content} if wrapped else content, **options)

    def image(self, image=None, **options):
        return self.send("image", {"image_key": image or Image()}, **options)

    def file(self, file=None, **options):
        file = file or File()
        return self.send("file", {"file_key": file, "file_name": file.name}, **options)

    def folder(self, name="papers", **options):
        return self.send("folder", {"file_key": File(name), "file_name": name}, **options)

    def audio(self, file=None, **options):
        file = file or File("voice.opus", b"OggS voice", "audio/opus")
        return self.send("audio", {"file_key": file, "duration": 3500}, **options)

    def media(self, file=None, cover=None, **options):
        file = file or File("clip.mp4", b"\0\0\0\x10ftypmp42\0\0\0\0", "video/mp4")
        content = {"file_key": file, "image_key": cover or Image(), "file_name": file.name, "duration": 9000}
        return self.send("media", content, **options)

    def sticker(self, **options):
        return self.send("sticker", {"file_key": File()}, **options)

    def share(self, what, **options):
        """Share a User or a Chat."""
        if isinstance(what, User):
            return self.send("share_user", {"user_id": what.open_id}, **options)
        return self.send("share_chat", {"chat_id": what.id}, **options)

    def card(self, *lines, title="", original=None, **options):
        """Lines as in `post`. `original` is what `user_card_content` returns instead of them."""
        card_json = original and json.dumps(original, ensure_ascii=False)
        content = {"title": title, "elements": _rows(lines)}
        return self.send("interactive", content, card_json=card_json, **options)

    def new_card(self, *elements, title="", sentence=UPGRADE, banner=False, **options):
        """A card of schema 2.0, whose flattened form only asks for a newer client. A string is Markdown."""
        elements = [
            {"tag": "markdown", "content": each} if isinstance(each, str) else each for each in elements
        ]
        original = {"schema": "2.0", "body": {"elements": elements}}
        if title:
            original["header"] = {"title": {"tag": "plain_text", "content": title}}
        line = [{"tag": "img", "image_key": UPGRADE_BANNER}, sentence, ""] if banner else sentence
        return self.card(line, title=title, original=original, **options)

    def forward(self, *originals, as_json=False, **options):
        """A bundle of copies of messages, bundles included. Make them in `fake.elsewhere`."""
        with self.fake.lock:
            bundle = self.send("merge_forward", {"content": FORWARDED} if as_json else FORWARDED, **options)
            bundle.children = [self._copy(original, bundle) for original in originals]
            return bundle

    def system(self, **options):
        template = "{from_user} invited {to_chatters} to this chat."
        content = {"template": template, "from_user": [self.owner.name], "to_chatters": [self.fake.bot.name]}
        return self.send("system", content, sender=NOBODY, **options)

    def _copy(self, original, upper):
        child = replace(original, id=self.fake.new_id("om_"), upper_message_id=upper.id)
        child.children = [self._copy(grandchild, child) for grandchild in original.children]
        self.fake.messages[child.id] = child
        return child


def link(href, text=None):
    return {"tag": "a", "text": text or href, "href": href}


def mention(number):
    return {"tag": "at", "user_id": f"@_user_{number}", "user_name": ""}


def code(text, language="PYTHON"):
    return {"tag": "code_block", "language": language, "text": text}


def _rows(lines):
    return [[_element(each) for each in (line if isinstance(line, list) else [line])] for line in lines]


def _element(element):
    if isinstance(element, str):
        return {"tag": "text", "text": element, "style": []}
    return {"tag": "img", "image_key": element} if isinstance(element, Image) else element
