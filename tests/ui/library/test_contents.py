from kbtray.ui.library.contents import ListLoader, ListRequest, ProblemSource
from kbtray.ui.library.lists import facet_list
from tests.support.sample_articles import write_own


def test_a_typed_site_narrows_a_sites_list_and_never_widens_it(kb, app):
    for host in ("one.test", "blog.one.test", "two.test"):
        write_own(kb, f"{host}.md", f"---\nsource: https://{host}/page\n---\nWords")
    kb.run("index")
    loader = ListLoader(app, ProblemSource(list, lambda _: ()))

    def listed(typed):
        keys = loader.load(ListRequest(facet_list("site", "one.test"), typed), 10).keys
        return sorted(app.indexer.searcher.paths_of(keys).values())

    assert listed("") == ["blog.one.test.md", "one.test.md"]
    assert listed("site:blog.one.test") == ["blog.one.test.md"]
    assert listed("site:two.test") == []


def test_removing_a_filter_does_not_put_the_lists_own_query_into_the_field(kb, app):
    write_own(kb, "a.md", "Words #mine")
    loader = ListLoader(app, ProblemSource(list, lambda _: ()))
    contents = loader.load(ListRequest(facet_list("tag", "mine"), "words today"), 10)
    assert len(contents.keys) == 1
    assert [each.query_without for each in contents.listing.plain_filters] == ["words"]
