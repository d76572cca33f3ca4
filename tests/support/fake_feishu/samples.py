"""One of every kind of message. None holds a link, so none sends a client anywhere."""

import random

from .chats import code, mention
from .messages import OTHER_BOT, File, Image, User

FRIEND = User("小红")
TIMES = {"start_time": "1767225600000", "end_time": "1767229200000"}


def _thread_reply(chat, words):
    roots = [each for each in chat.messages[-10:] if not each.root_id and each.sender.sender_type == "user"]
    return chat.text(words, thread=roots[-1] if roots else chat.text("topic"))


def _forward(chat, words):
    source = chat.fake.elsewhere
    return chat.forward(
        source.text(words, sender=FRIEND), source.image(), source.forward(source.text("inner"))
    )


def forward_cards(chat, words, **traits):
    """A bundle with a card in it. With `breaks_full_form`, the card has to be fetched by its own id."""
    source = chat.fake.elsewhere
    return chat.forward(source.new_card(words), source.text("plain", sender=FRIEND, **traits))


def _post_markdown(chat, words):
    image = Image()
    markdown = f'## 计划\n- {words}\n- <at user_id="{FRIEND.open_id}">{FRIEND.name}</at>\n![pic]({image.key})'
    return chat.post("计划", ["- ", words], image, markdown=markdown)


def _card_table(chat, words):
    table = {"tag": "table", "columns": [{"name": "c0", "display_name": "City"}], "rows": [{"c0": words}]}
    return chat.new_card("<font color='red'>Q3</font>", table, title="Sales", banner=True)


# Each takes a chat and some words, which it uses if its kind has room for any.
SAMPLES = {
    "text": lambda chat, words: chat.text(words),
    "text_html": lambda chat, words: chat.text(f"<p>{words}</p><p>R&amp;D</p>"),
    "mention": lambda chat, words: chat.text(f"@_user_1 {words}", mentions=[FRIEND]),
    "post": lambda chat, words: chat.post(
        [mention(1), words], Image(), code("print(1)"), {"tag": "hr"}, files=[File()], mentions=[FRIEND]
    ),
    "post_v2": lambda chat, words: chat.post(words, title="标题", markdown=words),
    "post_markdown": _post_markdown,
    "post_file": lambda chat, words: chat.post(
        words, {"tag": "file", "file_key": File(), "file_name": "a.txt"}
    ),
    "post_wrapped": lambda chat, words: chat.post(words, wrapped=True),
    "image": lambda chat, words: chat.image(),
    "file": lambda chat, words: chat.file(File(f"{words}.txt", words.encode())),
    "folder": lambda chat, words: chat.folder(words),
    "audio": lambda chat, words: chat.audio(),
    "media": lambda chat, words: chat.media(),
    "sticker": lambda chat, words: chat.sticker(),
    "share_user": lambda chat, words: chat.share(FRIEND),
    "share_chat": lambda chat, words: chat.share(chat.fake.elsewhere),
    "card": lambda chat, words: chat.card(
        words,
        {"tag": "button", "text": "Open", "type": "primary"},
        {"tag": "note", "elements": [{"tag": "text", "text": "footnote"}]},
        title="Digest",
    ),
    "card_upgrade": lambda chat, words: chat.new_card(words),
    "card_dsl": lambda chat, words: chat.new_card(words, has_dsl=True),
    "card_table": _card_table,
    "nonsupport": lambda chat, words: chat.new_card(words, unsupported_in=("event", "list_messages")),
    "forward": _forward,
    "forward_cards": forward_cards,
    "thread_reply": _thread_reply,
    "todo": lambda chat, words: chat.send(
        "todo",
        {
            "task_id": "t1",
            "summary": {"title": "", "content": [[{"tag": "text", "text": words}]]},
            "due_time": TIMES["end_time"],
        },
    ),
    "location": lambda chat, words: chat.send(
        "location", {"name": words, "longitude": "120.14", "latitude": "30.24"}
    ),
    "vote": lambda chat, words: chat.send("vote", {"topic": words, "options": ["米饭", "面条"]}),
    "calendar": lambda chat, words: chat.send("share_calendar_event", {"summary": words, **TIMES}),
    "video_chat": lambda chat, words: chat.send(
        "video_chat", {"topic": words, "start_time": TIMES["start_time"]}
    ),
    "hongbao": lambda chat, words: chat.send("hongbao", {"text": "[红包]"}),
    "system": lambda chat, words: chat.system(),
    "bot": lambda chat, words: chat.text(words, sender=OTHER_BOT),
    "unknown": lambda chat, words: chat.send("hologram", {"caption": words}),
    "not_json": lambda chat, words: chat.send("text", '{"text":"' + words),
    "wrong_shape": lambda chat, words: chat.send("post", {"title": 7, "content": [words, None, [[]]]}),
}


def mixed(chat, count, seed=0):
    """Post `count` messages of random kinds, one at each step, so that the caller can act in between."""
    dice = random.Random(seed)
    for number in range(count):
        yield SAMPLES[dice.choice(list(SAMPLES))](chat, f"消息 s{seed}n{number}")
