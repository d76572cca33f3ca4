from kbtray.settings.section import Section


class Feishu(Section, frozen=True):
    base_url: str = "https://open.feishu.cn"
    app_id: str = ""
    chats: tuple[str, ...] = ()
    monthly_calls: int = 10_000
