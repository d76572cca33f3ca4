"""The two ways in which editors save a file."""


def in_place(file, text):
    file.write_text(text)


def by_renaming(file, text):
    file.with_name("saving").write_text(text)
    file.with_name("saving").replace(file)
