from kbtray.settings.section import Section


class ReviewSettings(Section, frozen=True):
    summaries: bool = True  # and suggested tags
    weekly: bool = True
    monthly: bool = True
    send_to_feishu: bool = False
    feishu_chat: str = ""  # empty for the inbox's first group
    send_private: bool = False  # whether what is sent to Feishu may draw on private notes
    send_own_files: bool = False  # and on the files that kbtray did not write


class McpSettings(Section, frozen=True):
    send_private: bool = False  # whether an assistant may read private notes
    send_own_files: bool = False
    save: bool = True
