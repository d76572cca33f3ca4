from kbtray.settings.section import Section


class Bitable(Section, frozen=True):
    pass
