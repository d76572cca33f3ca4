from tests.support.desktop_driver import only_linux


@only_linux
def test_other_programs_get_the_users_own_input_method_settings(start_probe):
    app = start_probe(QT_IM_MODULE="fcitx")
    assert app("os.environ['QT_IM_MODULE']") == "ibus"
    environment = app("session.child_environment()")
    assert environment["QT_IM_MODULE"] == "fcitx"
    assert "IBUS_USE_PORTAL" not in environment
