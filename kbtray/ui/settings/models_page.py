"""This module holds the settings page for the language model."""

import time
from functools import partial
from typing import NamedTuple

from kbtray import llm
from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.settings.credentials import LLM_API_KEY, SPEECH_API_KEY
from kbtray.ui.common.background import in_background
from kbtray.ui.common.widgets import Label, button, change_role, row
from kbtray.ui.settings.controls import Choice
from kbtray.ui.settings.form import Form
from kbtray.ui.settings.secret_field import SecretField


class Preset(NamedTuple):
    """A Preset fills in the address and a suitable model for a well-known service."""

    base_url: str
    model: str


PRESETS = {
    "Ollama": Preset("http://localhost:11434/v1", "qwen3:4b"),
    "DeepSeek": Preset("https://api.deepseek.com", "deepseek-flash"),
    "Qwen": Preset("https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen-plus"),
    "OpenAI": Preset("https://api.openai.com/v1", "gpt-6-luna"),
}


class ModelsPage(Form):
    """The ModelsPage chooses a service, keeps its API key in the keychain, and tests that it answers."""

    def __init__(self, app: App) -> None:
        super().__init__(app, tr("Language model"))
        presets = {preset.base_url: name for name, preset in PRESETS.items()}
        self._service = Choice({"": tr("None"), **presets, None: tr("Another OpenAI-compatible service")})
        self._service.activated.connect(self._choose_service)
        self._address = self.text("llm.base_url", "https://…/v1")
        self._address.textChanged.connect(self._show_service)
        self._key, self._speech_key = SecretField(self, LLM_API_KEY), SecretField(self, SPEECH_API_KEY)
        self._test = button(tr("Test"), self._run_test)
        self._verdict = Label(role="hint")

        hint = tr("Without one, summaries and answers quote your notes.")
        self.add(tr("Service"), self._service, hint=hint)
        self.add(tr("Address"), self._address)
        self.add(tr("Model"), self.text("llm.model"))
        self.add(tr("API key"), self._key.row)
        self.add("", row(self._test, self._verdict, grow=[self._verdict]))
        hint = tr("0 means no cap. Imported links are summarised without the model.")
        self.add(tr("Daily cap"), self.number("llm.daily_calls", 1_000_000, tr(" requests")), hint=hint)
        self.add(tr("Vision model"), self.text("llm.vision_model", tr("None: pictures are not sent")))
        self.add(tr("Picture prompt"), self.text("llm.image_prompt", tr("The built-in one")))
        hint = tr("Voice messages are then transcribed, and other recordings when you ask.")
        self.add(tr("Speech model"), self.text("llm.speech_model", tr("None: sound is not sent")), hint=hint)
        self.add(tr("Speech address"), self.text("llm.speech_base_url", tr("The address above")))
        self.add(tr("Speech key"), self._speech_key.row)
        hint = tr("These apply to a model on another computer. One on this computer may read everything.")
        self.add_privacy_switches(tr("May be sent"), "llm", hint)

    def reload(self) -> None:
        super().reload()
        self._show_service(self._address.text())
        self._key.reload()
        self._speech_key.reload()

    def _show_service(self, address: str) -> None:
        """Select the preset that has this address, or else the last entry, which stands for any other service."""
        found = self._service.findData(address.strip())
        self._service.setCurrentIndex(found if found >= 0 else self._service.count() - 1)
        self._verdict.clear()

    def _choose_service(self) -> None:
        if self._service.currentData() is None:
            self._address.setFocus()
            self._address.selectAll()
        else:
            preset = PRESETS.get(self._service.currentText(), Preset("", ""))
            self.apply(lambda: _switch_to(self.app, preset), reload=True)

    def _run_test(self) -> None:
        """Ask the model for one word. The test starts through `apply`, so that pending changes are saved first."""
        self._test.setFocus()  # WORKAROUND: On macOS a click leaves the focus in the field, which is not saved.
        self._test.setEnabled(False)
        self._verdict.setText(tr("Working…"))
        test = partial(in_background, partial(_try_model, self.app), self._show_verdict, self._show_verdict)
        self.apply(test)

    def _show_verdict(self, verdict: str | KbtrayError) -> None:
        self._test.setEnabled(True)
        self._verdict.setText(str(verdict))
        change_role(self._verdict, "hint" if isinstance(verdict, str) else "error")


def _switch_to(app: App, preset: Preset) -> None:
    if preset.base_url != app.settings.llm.base_url:
        changes = {"llm.base_url": preset.base_url, "llm.model": preset.model, "llm.vision_model": ""}
        if (
            not app.settings.llm.speech_base_url
        ):  # Otherwise sound would go to a service that it was not meant for.
            changes["llm.speech_model"] = ""
        app.settings_file.set(changes)


def _try_model(app: App) -> str:
    started = time.monotonic()
    llm.complete(app, [{"role": "user", "content": "Reply with the one word: OK"}])
    return tr("It works. The answer took {seconds} s.", seconds=f"{time.monotonic() - started:.1f}")
