"""This module turns Feishu's error codes into errors whose messages say what to do."""

from kbtray.core.addresses import host_of
from kbtray.core.errors import ErrorCode, KbtrayError, PassingError
from kbtray.core.i18n import tr
from kbtray.text.folding import one_line

TOKEN_CODES = {99991661, 99991663, 99991665, 99991668, 99991671, 99991677}
BUSY_CODES = {99991400, 230020, 1254290, 1254291}  # The call was not carried out.
# These pass too, but a write that gets one of them may have been carried out.
FAULT_CODES = {90203, 90217, 90235, 90242, 131001, 1254002, 1254036, 1254607, 1255001, 1255002, 1255040}
TOO_LARGE_CODES = {90221, 1254030}  # The same rows can be had in smaller parts.
QUOTA_CODE = 99991403
# These say that the app is disabled, has no bot, or may not be used from this address, whatever is asked of it.
UNUSABLE_APP_CODES = {11205, 230006, 232025, 232034, 99991401, 99991662, 99991673}
OTHER_BRAND_CODE = 1000040351
_MISSING_CODES = {1770002, 1770003, 131005, 1061003, 1061007, 91402, 90214, 1310214, 1310249}


class RefusalError(KbtrayError):
    """Feishu has refused a call, and asking again will not help. `number` is Feishu's code, or 0."""

    code = ErrorCode.FEISHU_REFUSAL

    def __init__(self, message: str, number: int = 0, status: int = 0) -> None:
        super().__init__(message)
        self.number = number
        self.status = status


class SetupError(RefusalError):
    """The app is not set up properly. The user can cure that in the settings, Feishu's console or the group."""

    code = ErrorCode.FEISHU_SETUP


class NotSharedError(RefusalError):
    """The app, or the user as whom it acts, may not read this document, folder or base."""


class GoneError(RefusalError):
    """The item has been deleted, or is of a kind that can never be fetched."""


class TooLargeError(GoneError):
    """The item is there, but is past kbtray's limit on a file's size."""


def not_set_up() -> SetupError:
    return SetupError(
        tr(
            "Feishu is not set up. Connect it on the settings page “Feishu inbox”, or run: kbtray feishu login --scan"
        )
    )


def not_feishu(url: str, setting: str) -> SetupError:
    message = tr(
        "{host} does not answer as Feishu does. Check {setting}.", host=host_of(url), setting=setting
    )
    return SetupError(message)


def busy() -> PassingError:
    return PassingError(tr("Feishu is busy. kbtray will try again."))


def broken_off() -> PassingError:
    return PassingError(tr("Feishu broke off a listing. kbtray will try again."))


def refusal(number: int, status: int, message: str) -> RefusalError:
    """Return the error that explains one of Feishu's codes. An unknown code is shown with Feishu's own message."""
    for kind, sentence in [
        (SetupError, _about_setup(number)),
        (NotSharedError, _about_sharing(number, status)),
        (GoneError, _about_absence(number, status)),
        (RefusalError, _about_tables(number)),
    ]:
        if sentence:
            return kind(sentence, number, status)
    sentence = tr("Feishu refused with code {number}: {cause}", number=number, cause=one_line(message)[:200])
    return RefusalError(sentence, number, status)


def _about_setup(number: int) -> str:
    match number:
        case 10003 | 10014 | 10015:
            return tr(
                "Feishu did not accept the App ID and App Secret. Enter them again, and check that the app "
                "is enabled and whether it belongs to Feishu or to Lark."
            )
        case 1000040351:
            return tr(
                "This app belongs to Lark and kbtray is set to Feishu, or the other way round. "
                "Connect it again on the settings page “Feishu inbox”, or run: kbtray feishu login"
            )
        case 1000040350:
            return tr(
                "The Feishu app has too many long connections. Stop it on a computer that does not need it."
            )
        case 99991662 | 99991673 | 232034:
            return tr("The Feishu app is disabled or not installed. Ask your administrator to enable it.")
        case 99991401:
            return tr("The Feishu app has an IP allow-list. Switch it off, or add this computer's address.")
        case 11205 | 230006 | 232025:
            return tr("The Feishu app has no bot. Add the Bot capability and publish a new version.")
        case 230002 | 234004:
            return tr("The bot is not in this group. Add it in the group's settings, under Bots.")
        case 230013:
            return tr(
                "The Feishu app is not available to this person. Add them to its availability "
                "in the developer console, and publish a new version."
            )
        case 231203 | 234038:
            return tr("This group is in restricted mode. Switch that off, or use another group.")
        case 230073 | 234040:
            return tr("This was sent before the bot joined. Let the group's new members see its history.")
    return ""


def _about_sharing(number: int, status: int) -> str:
    if number in (1254302, 1254304):
        return tr("This base has advanced permissions on. Give the app the right to manage it.")
    if number == 91403:
        return tr(
            "This base is not shared with the Feishu app, or only for reading. "
            "Add the app to the base, with the right to edit if kbtray is to write there."
        )
    if number in (1770032, 131006, 1061004, 1310213, 90213, 2890005) or (number, status) == (0, 403):
        return tr(
            "This is not shared with the Feishu app. Let kbtray read as you, on the settings page "
            "“Feishu documents” or with “kbtray feishu authorize”, or add the app to the document."
        )
    return ""


def _about_absence(number: int, status: int) -> str:
    match number:
        case 234037:
            return tr("This file is too large for kbtray to fetch from Feishu. Save it by hand.")
        case 234043 | 234003:
            return tr("Feishu does not let apps download this. Save it by hand.")
        case 230110:
            return tr("The message was recalled or deleted.")
        case 1254003 | 1254040 | 1254041:
            return tr("The base or its table was not found. Choose it again.")
        case 1254043:
            return tr("The row has been deleted.")
    if number in _MISSING_CODES or (number, status) == (0, 404):
        return tr("Feishu cannot find this. It may have been deleted: check the link.")
    return ""


def _about_tables(number: int) -> str:
    if number == 1254045 or 1254060 <= number <= 1254069:
        return tr("A column of the table was renamed, hidden or given another type. Restore it.")
    if number == 1254103:
        return tr("The table is full. Archive some of its rows.")
    if number == 1254306:
        return tr("The base has reached a limit of your Feishu plan. Archive some rows, or upgrade the plan.")
    if number == 1063001:
        return tr("Feishu does not know the person or group that the base was to be shared with.")
    if number == 1063003:
        return tr("The base cannot be shared with this person, who may be its owner already.")
    if number == 1254130:
        return tr("A value is too large for a cell of the table.")
    return ""
