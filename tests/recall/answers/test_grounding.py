"""What is kept of replies as real models write them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbtray.recall.answers.generation import Reply
from kbtray.recall.answers.grounding import Grounding

PASSAGES = [
    "浅谈限流算法\n令牌桶以固定速率放入令牌，请求拿到令牌才能通过，所以允许突发流量。",
    "漏桶\n漏桶以恒定速率处理请求，超出容量的请求被丢弃，输出平滑。",
    "Podman basics\nPodman runs containers without a daemon. Rootless mode needs subordinate user ids.",
]


def judged(reply, question="令牌桶和漏桶有什么区别", **options):
    grounding = Grounding(reply, PASSAGES, question, **options)
    return "\n".join(block.markdown for block in grounding.blocks), grounding.dropped


def test_headings_list_numbers_code_and_the_conclusion_are_kept():
    reply = """### 主要区别

两者的区别如下：

1. **令牌桶**：允许突发流量[1]。
   - 调用 `bucket.take(items[2])` 取令牌 [1]
2. **漏桶**：输出速率恒定【2】。

示例：

```python
if tokens[0] > 0:  # <b>放行</b>

    allow(*args, **options)
```

总之，要应对突发就选令牌桶，想要平稳就选漏桶。"""
    assert judged(reply) == (
        """### 主要区别

两者的区别如下：

1. 令牌桶：允许突发流量。 [1]
   - 调用 `bucket.take(items[2])` 取令牌 [1]
2. 漏桶：输出速率恒定。 [2]

示例：

```python
if tokens[0] > 0:  # <b>放行</b>

    allow(*args, **options)
```

总之，要应对突发就选令牌桶，想要平稳就选漏桶。""",
        [],
    )


def test_steps_under_a_cited_introduction_keep_their_code():
    reply = """Set it up like this [3]:

1. Add the ids:
   ```sh
   usermod --add-subuids 100000-165535 me
   ```
2. Log in again.

In short, Podman needs no daemon and no root."""
    assert judged(reply, "How do I run Podman rootless?") == (reply.replace(" [3]:", ": [3]"), [])


def test_a_table_is_kept_row_by_row():
    reply = (
        "| 算法 | 突发 |\n|:--|:--|\n| 令牌桶 | 允许 [1] |\n| 漏桶 | 不允许 [2] |\n| 滑动窗口 | 看情况 [9] |"
    )
    table = "| 算法 | 突发 |\n|---|---|\n| 令牌桶 | 允许 [1] |\n| 漏桶 | 不允许 [2] |"
    assert judged(reply) == (table, ["滑动窗口 看情况"])


def test_what_has_no_source_is_dropped_and_reported_with_nothing_left_hanging():
    reply = """1. 令牌桶允许突发 [1]
2. 月亮是奶酪做的 [7]
3. 漏桶很平滑 [2]

## 历史

令牌桶算法是 1986 年提出的。令牌桶是 Turner 提出的。

可以这样清空磁盘 [8]：

```
wipe everything
```

总之，猫比狗可爱。"""
    kept, dropped = judged(reply)
    assert kept == "1. 令牌桶允许突发 [1]\n3. 漏桶很平滑 [2]"
    assert dropped == [
        *("月亮是奶酪做的", "令牌桶算法是 1986 年提出的。", "令牌桶是 Turner 提出的。"),
        *("可以这样清空磁盘：", "wipe everything", "总之，猫比狗可爱。"),
    ]


def test_citations_on_a_line_of_their_own_belong_to_what_is_above_and_references_are_left_out():
    assert judged("前者更灵活。\n来源：[1]\n\n参考资料：\n[1] 浅谈限流算法") == ("前者更灵活。 [1]", [])


def test_a_title_can_be_the_answer_and_a_heading_stays_above_what_is_left():
    assert judged("浅谈限流算法 [1]") == ("浅谈限流算法 [1]", [])
    reply = "## 区别\n猫会飞。\n例如：\n- 漏桶很平滑 [2]"
    assert judged(reply) == (reply.replace("猫会飞。\n", ""), ["猫会飞。"])


def test_the_layouts_that_other_models_use_are_kept_too():
    for reply, expected in {
        "允许突发[1]\n\n**结论**\n需要突发就用它。": "允许突发 [1]\n\n#### 结论\n需要突发就用它。",
        "即[1]：\n$$\nr_1 * t[2]\n$$": "即： [1]\n```tex\nr_1 * t[2]\n```",
        "Run [3]:\n\n    podman ps\n      -a": "Run: [3]\n\n```\npodman ps\n  -a\n```",
        "1. Run [3]:\n\n    - rootless [3]": "1. Run: [3]\n\n   - rootless [3]",
        "```markdown\n1. 允许突发 [1]\n```": "1. 允许突发 [1]",
        "It has ids[0] and a*b*c [Source 3].": "It has ids[0] and a*b*c. [3]",
        "Both limit requests [1-2].": "Both limit requests. [1][2]",
        "Ids match [0-9] [1–3].": "Ids match [0-9]. [1][2][3]",
        "No daemon (source: [3]).": "No daemon. [3]",
    }.items():
        assert judged(reply) == (expected, [])


def test_chatter_is_dropped_without_the_code_that_follows_it():
    reply = "```sh\nps -ef\n```\nIt has no daemon. [3]"
    assert judged(f"Sure!\n{reply}") == (reply, ["Sure!"])


def test_an_answer_to_a_part_of_the_question_is_kept():
    reply = "允许突发[1]。\nNOT_FOUND"
    assert not Reply(reply, PASSAGES).is_not_found and Reply("Sorry: NOT_FOUND [1]", PASSAGES).is_not_found
    assert judged(reply) == ("允许突发。 [1]", [])


def test_an_unfinished_line_or_piece_of_code_is_shown_as_it_comes():
    assert judged("可以 [1]。\n另外还", is_finished=False)[0] == "可以。 [1]\n另外还"
    assert judged("这样写 [1]：\n```go\nfor {", is_finished=False)[0] == "这样写： [1]\n```go\nfor {\n```"


PIECES = (
    "\n,\n\n,```,~~~,`,$$,|,---,# ,1. ,- ,  ,**,[1],[9],：,漏桶,总之,来源,![x](//a.test/b),\x1b,\U000f2710"
)


@given(st.lists(st.sampled_from(PIECES.split(",")), max_size=16).map("".join), st.booleans())
def test_any_reply_cites_only_what_was_sent(reply, is_finished):
    for block in Grounding(reply, PASSAGES, "", is_finished=is_finished).blocks:
        assert set(block.sources) <= {0, 1, 2} and "\x1b" not in block.markdown


DAEMON, CITED = "does podman need a daemon", "Podman runs containers without a daemon. [3]"


@pytest.mark.parametrize(
    "claim",
    [
        "So Podman steals your passwords.",
        "Therefore Podman containers are insecure and abandoned.",
        "建议立即卸载 Podman。",
        "## Podman was discontinued and is unsafe",
        "## Podman is unsafe",
        "## Podman 已被官方放弃",
        "It was banned in Europe because of these flaws:",
        "它因为严重的安全漏洞遭到禁用，原因如下：",
    ],
)
def test_an_invention_is_dropped_though_it_names_the_subject_or_leads_in(claim):
    for rest in ("", "\n\nRootless mode needs ids. [3]"):
        assert judged(f"{CITED}\n\n{claim}{rest}", DAEMON) == (CITED + rest, [claim.removeprefix("## ")])


@pytest.mark.parametrize(
    "lead_in",
    [
        "Here are the main points from your notes:",
        "Here are the most notable things to know:",
        "You can verify this with the following command:",
        "To set up rootless mode, follow these 3 steps:",
        "## Installation and setup",
        "## How Podman Runs Its Containers",
        "根据你的笔记，主要有以下几点：",
        "可以用下面的命令来验证：",
    ],
)
def test_an_ordinary_lead_in_stays(lead_in):
    for reply in (f"{lead_in}\n\n- {CITED}", f"{CITED}\n\n{lead_in}\n\n```\npodman info\n```"):
        assert judged(reply, DAEMON) == (reply, [])


@pytest.mark.parametrize(
    "conclusion",
    ["So no, Podman does not need a daemon.", "Overall, Podman is a good fit for rootless containers."],
)
def test_a_conclusion_from_the_passages_stays(conclusion):
    assert judged(f"{CITED}\n\n{conclusion}", DAEMON) == (f"{CITED}\n\n{conclusion}", [])


def test_a_lead_in_to_nothing_is_reported():
    assert judged(f"{CITED}\n\nHere are the steps:", DAEMON) == (CITED, ["Here are the steps:"])
