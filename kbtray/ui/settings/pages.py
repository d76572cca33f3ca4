"""This module builds the pages that hold little but settings, and so need no class of their own."""

import json

from PySide6.QtWidgets import QPlainTextEdit

from kbtray.app import App
from kbtray.capture.feature import CLIPBOARD
from kbtray.capture.files.drop_folder import folder_of
from kbtray.capture.files.feature import DROP_FOLDER
from kbtray.core.i18n import tr
from kbtray.core.paths import own_command
from kbtray.ui.settings.controls import copy_button
from kbtray.ui.settings.form import Form


def capture_page(app: App) -> Form:
    form = Form(app, tr("Capture"))
    hint = tr(
        "Other text is not stored. Links that look like one-time links are held back, but some slip through."
    )
    form.add(tr("Clipboard"), form.switch(CLIPBOARD.switch, tr("Save each link that I copy")), hint=hint)
    hint = tr("A small notice asks. Until you say so, nothing is stored or fetched.")
    form.add("", form.switch("capture.ask_first", tr("Ask first")), hint=hint)
    hint = tr("One to a line. A site covers its subdomains, and may be followed by a path.")
    form.add(tr("Ignored sites"), form.lines("capture.ignored_hosts", 110), hint=hint)
    hint = tr("Your intranet's hosts. kbtray may fetch from them, and marks their pages private.")
    form.add(tr("Trusted hosts"), form.lines("capture.trusted_hosts", 60), hint=hint)
    form.add(tr("Images"), form.switch("capture.save_images", tr("Keep a copy of each page's images")))
    subtitles = form.switch("capture.save_transcripts", tr("Add the subtitles of videos and podcasts"))
    form.add(tr("Transcripts"), subtitles)
    browser = form.switch("capture.use_browser", tr("Use a browser engine for pages that need one"))
    form.add(tr("Browser"), browser)
    form.add(tr("Remarks"), form.switch("capture.ask_remark", tr("Ask for a remark after the save hotkey")))
    hint = tr("So that a note can be extracted again after its page has gone.")
    form.add(tr("Keep fetched pages"), form.number("capture.keep_pages_days", 36500, tr(" days")), hint=hint)
    form.add(tr("Drop folder"), form.folder("capture.drop_folder", default=str(folder_of(app))))
    form.add("", form.switch(DROP_FOLDER.switch, tr("Capture the files that are put there")))
    return form


def assistants_page(app: App) -> Form:
    form = Form(app, tr("Assistants (MCP)"))
    configuration = _mcp_configuration(app)
    shown = QPlainTextEdit(configuration, readOnly=True, tabChangesFocus=True)
    shown.setFixedHeight(345)
    hint = tr(
        "Paste it into the MCP settings of Claude Desktop, Cursor, Cherry Studio or another assistant. "
        "The assistant can then search and read your notes, even when the tray is not running."
    )
    form.add(
        tr("Configuration"), shown, copy_button(tr("Copy configuration"), lambda: configuration), hint=hint
    )
    form.add(tr("May save"), form.switch("mcp.save", tr("Let an assistant save links and text")))
    form.add_privacy_switches(tr("May be read"), "mcp")
    return form


def _mcp_configuration(app: App) -> str:
    """Return the JSON that starts this very kbtray, since an assistant has neither the user's PATH nor KBTRAY_HOME."""
    program, *arguments = own_command("mcp")
    server: dict[str, object] = {"command": program, "args": arguments}
    if app.folders.is_portable:
        server["env"] = {"KBTRAY_HOME": str(app.folders.config.parent)}
    return json.dumps({"mcpServers": {"kbtray": server}}, indent=2, ensure_ascii=False)
