"""The page for language models on a real X desktop, with real keys and the real keychain."""

from kbtray.settings.credentials import LLM_API_KEY
from kbtray.settings.service_secrets import ServiceSecret
from tests.support.fake_model import FakeModel
from tests.support.instance import wait_for

MODELS = "kbtray models"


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
