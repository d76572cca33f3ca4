from tests.support.desktop_driver import eventually, only_linux, only_x11, type_text, xdotool


@only_linux
def test_other_programs_get_the_users_own_input_method_settings(start_probe):
    app = start_probe(QT_IM_MODULE="fcitx")
    assert app("os.environ['QT_IM_MODULE']") == "ibus"
    environment = app("session.child_environment()")
    assert environment["QT_IM_MODULE"] == "fcitx"
    assert "IBUS_USE_PORTAL" not in environment


@only_x11
def test_pinyin_reaches_the_popup_with_fcitx(fcitx, start_probe):
    app = start_probe(QT_IM_MODULE="fcitx", XMODIFIERS="@im=fcitx")
    app("show_popup()")
    app.expect("popup.isActiveWindow()", True)
    xdotool("sleep", "0.3", "key", "ctrl+space")
    type_text("zhishi ")
    eventually(lambda: app("popup.text()") in ("知识", "只是", "指示"), True, seconds=20)
