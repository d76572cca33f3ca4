from kbtray.settings.section import Section


class Search(Section, frozen=True):
    excluded_folders: tuple[str, ...] = ()
