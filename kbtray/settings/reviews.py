from kbtray.settings.section import Section


class Reviews(Section, frozen=True):
    pass
