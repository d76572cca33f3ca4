"""The windows on a real X desktop, with real keys and the real keychain."""

from kbtray.recall.triage import merges
from kbtray.settings.credentials import LLM_API_KEY
from kbtray.settings.service_secrets import ServiceSecret
from tests.support import screen
from tests.support.fake_model import FakeModel
from tests.support.instance import wait_for
from tests.support.sample_articles import ARTICLES, capture
from tests.support.screen import press

REVIEW, MODELS = "kbtray review", "kbtray models"


def state(kb):
    return {note.title: (note.get("read"), note.get("remark"), note.status) for note in kb.notes()}


def test_quick_keys_each_meet_their_own_note_and_all_can_be_undone(kb, app, show):
    for title in ("混合检索入门", "手冲咖啡的水温", "Why sourdough rises"):
        capture(app, title)
    capture(app, "短页面", "只有一句话。", status="review")
    before = state(kb)
    show("review")
    press("r", "d", "t")
    screen.type_text("drk\n")
    press("Tab", "k")
    after = {"混合检索入门": ("true", "", ""), "Why sourdough rises": ("", "drk", ""), "短页面": ("", "", "")}
    wait_for(lambda: state(kb) == after)
    press(*"zzzz")
    wait_for(lambda: state(kb) == before)
    press("Escape")
    wait_for(lambda: not screen.window(REVIEW))


def test_near_duplicates_are_kept_or_merged_with_undo(kb, app, show):
    for title in ("原文", "转载"):
        capture(app, title, ARTICLES["混合检索入门"] * 2, read=True)
    review = show("review")
    press("k")
    wait_for(lambda: not merges.suggestions(app, app.indexer.searcher))
    press("z")
    wait_for(lambda: merges.suggestions(app, app.indexer.searcher))
    wait_for(lambda: review.listed(REVIEW))
    press("m")
    wait_for(lambda: len(kb.notes()) == 1)
    press("z")
    wait_for(lambda: len(kb.notes()) == 2)


def test_the_key_goes_to_the_keychain_and_never_to_another_service(kb, app, show):
    with FakeModel() as model:
        kb.set(llm__base_url=model.base_url, llm__model="small")
        page = show("models")
        page.use(MODELS, "API key", text="sk-very-secret")
        page.use(MODELS, "Test", "space")
        wait_for(lambda: model.asked)
    assert model.requests[0][1]["Authorization"] == "Bearer sk-very-secret"
    assert ServiceSecret.in_use(app.credentials, app.settings, LLM_API_KEY).get() == "sk-very-secret"
    assert not kb.files_holding("sk-very-secret")


def test_showing_the_page_gives_the_key_to_no_service(kb, app, show, monkeypatch):
    monkeypatch.setenv("KBTRAY_LLM_API_KEY", kb.env.setdefault("KBTRAY_LLM_API_KEY", "sk-early"))
    kb.set(llm__base_url="https://a.invalid/v1")
    page = show("models")
    assert "Stored" in wait_for(lambda: page.field(MODELS, "API key")["placeholder"])
    assert ServiceSecret(app.credentials, LLM_API_KEY, "https://b.invalid/v1").get() == "sk-early"


def test_a_presets_key_waits_for_it_while_another_is_chosen(app, show):
    def choose(key, host):
        page.use(MODELS, "Service", key)
        wait_for(lambda: host in app.settings.llm.base_url)
        return ServiceSecret.in_use(app.credentials, app.settings, LLM_API_KEY).get()

    app.settings_file.set({"llm.base_url": "https://api.deepseek.com", "llm.vision_model": "old"})
    ServiceSecret.in_use(app.credentials, app.settings, LLM_API_KEY).set("for-deepseek")
    page = show("models")
    assert choose("Down", "dashscope") is None and app.settings.llm.vision_model == ""
    assert choose("Up", "deepseek") == "for-deepseek"
