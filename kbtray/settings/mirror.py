from kbtray.settings.section import Section


class Mirror(Section, frozen=True):
    pass
