from kbtray.ui.notes.interpretation import with_slips_quoted


def test_to_search_as_typed_only_the_corrected_words_are_quoted():
    assert (
        with_slips_quoted("Podmna rootless tag:ops", "podman rootless tag:ops") == '"Podmna" rootless tag:ops'
    )
    assert with_slips_quoted("今天存的podmna", "今天存的podman") == '今天存的 "podmna"'
    assert with_slips_quoted('"a b" 知识图普', '"a b" 知识图谱') == '"a b" "知识图普"'
