"""This module builds the pages that hold nothing but settings, and so need no class of their own."""

from kbtray.app import App
from kbtray.capture.feature import CLIPBOARD
from kbtray.capture.files.drop_folder import folder_of
from kbtray.capture.files.feature import DROP_FOLDER
from kbtray.core.i18n import tr
from kbtray.ui.settings.form import Form


def general_page(app: App) -> Form:
    form = Form(app, tr("General"))
    hint = tr("In a folder that already has notes, kbtray writes only under kbtray/. Nothing is moved.")
    form.add(tr("Vault"), form.folder("vault", app.choose_vault), hint=hint)
    form.add(tr("Search hotkey"), form.text("hotkey", "Ctrl+Alt+K"))
    hint = tr("Saves whatever is on the clipboard. Leave it empty for none.")
    form.add(tr("Save hotkey"), form.text("save_hotkey"), hint=hint)
    form.add(
        tr("Open notes with"),
        form.text("editor", tr("Obsidian for its vaults, otherwise the default app")),
        hint=tr("obsidian, system, or a command such as: code -r"),
    )
    languages = {"auto": tr("As the system"), "zh": "中文", "en": "English"}
    form.add(tr("Language"), form.choice("language", languages))
    themes = {"auto": tr("As the system"), "light": tr("Light"), "dark": tr("Dark")}
    form.add(tr("Theme"), form.choice("theme", themes))
    form.add(tr("Notifications"), form.switch("notifications", tr("Say when something has been saved")))
    return form


def capture_page(app: App) -> Form:
    form = Form(app, tr("Capture"))
    hint = tr(
        "Other text is not stored. Links that look like one-time links are held back, but some slip through."
    )
    form.add(tr("Clipboard"), form.switch(CLIPBOARD.switch, tr("Save each link that I copy")), hint=hint)
    hint = tr("One to a line. A site covers its subdomains, and may be followed by a path.")
    form.add(tr("Ignored sites"), form.lines("capture.ignored_hosts", 110), hint=hint)
    hint = tr("Your intranet's hosts. kbtray may fetch from them, and marks their pages private.")
    form.add(tr("Trusted hosts"), form.lines("capture.trusted_hosts", 60), hint=hint)
    form.add(tr("Images"), form.switch("capture.save_images", tr("Keep a copy of each page's images")))
    browser = form.switch("capture.use_browser", tr("Use a browser engine for pages that need one"))
    form.add(tr("Browser"), browser)
    form.add(tr("Remarks"), form.switch("capture.ask_remark", tr("Ask for a remark after the save hotkey")))
    hint = tr("So that a note can be extracted again after its page has gone.")
    form.add(tr("Keep fetched pages"), form.number("capture.keep_pages_days", 36500, tr(" days")), hint=hint)
    form.add(tr("Drop folder"), form.folder("capture.drop_folder", default=str(folder_of(app))))
    form.add("", form.switch(DROP_FOLDER.switch, tr("Capture the files that are put there")))
    return form
