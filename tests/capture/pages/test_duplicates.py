import pytest

from kbtray.capture.pages import stored_pages
from tests.support.site import article


def claiming(canonical, page):
    return page.replace("</head>", f'<link rel="canonical" href="{canonical}"></head>')


@pytest.mark.parametrize("order", [1, -1])
def test_a_short_link_and_its_target_are_one_note(kb, app, site, capture, order):
    target = site.serve("/article", article("文章"))
    first, second = [target, site.redirect("/s/x1", target)][::order]
    capture(first, tags=("甲",), remark="先看")
    capture(second, tags=("乙",), remark="再看")
    (note,) = kb.notes()
    assert sorted([note.source, *note.items("urls")]) == sorted([first, second])
    assert ({*note.tags}, {*note.get("remark").split()}) == ({"甲", "乙"}, {"先看", "再看"})
    assert stored_pages.has_page(app, note.id)


def test_a_short_link_to_a_file_and_its_address_are_one_note(kb, site, capture):
    capture(target := site.serve("/notes.txt", "文件的内容", "text/plain"))
    capture(site.redirect("/s/x1", target))
    assert [note.body.count("文件的内容") for note in kb.notes()] == [1]


def test_a_copy_that_names_its_canonical_address_is_one_note_with_it(kb, site, capture):
    canonical = site.serve("/article", article("文章"))
    capture(site.serve("/amp/article", claiming(canonical, article("文章"))))
    capture(canonical)
    assert len(kb.notes()) == 1


def test_the_same_article_is_one_note_though_only_one_has_its_images_yet(kb, site, capture):
    page = article("文章", '图<img src="/a.png" alt="图">')
    capture(canonical := site.serve("/article", page))
    capture(site.serve("/print/article", claiming(canonical, page)))
    assert len(kb.notes()) == 1


def test_different_pages_that_claim_one_canonical_address_stay_two(kb, site, capture):
    for number, words in enumerate(["苹果的种植要点在于修剪和授粉，", "火箭的燃料决定了比冲和推力，"]):
        own = "".join(f"{words}第{n}条。" for n in range(30))
        capture(site.serve(f"/{number}", claiming(f"{site.base}/blog", article("同一个标题", own))))
    assert len(kb.notes()) == 2


@pytest.mark.parametrize("landing", ["/", "/zh/", "/index.html", "/404.html"])
def test_dead_links_that_all_lead_to_the_home_page_stay_apart(kb, site, capture, landing):
    home = site.serve(landing, article("首页"))
    capture(site.redirect("/old/1", home))
    capture(site.redirect("/old/2", home))
    assert len(kb.notes()) == 2
