import re

import pytest

from tests.support.digests import section, themes, written
from tests.support.sample_articles import capture

SPORTS = {
    "湖人险胜晋级": "湖人在季后赛第七场险胜对手，全队抢下五十个篮板，三分球十投六中，教练赛后称赞了年轻球员。",
    "A new champion in Paris": "The tennis tournament ended on Sunday. Her coach said that the championship was "
    "won in the semifinal, and that she is the best athlete he has trained for an Olympic year.",
}
DOCKER = {
    "Docker volumes explained": "Docker keeps data in volumes. A volume outlives its container, and Docker can "
    "mount it into another container. Docker stores each volume on the host, as Podman does.",
    "Networking in Docker": "Docker gives each container a network. On the host, Docker makes a bridge, and a "
    "container reaches another container by name. Docker publishes ports on request, as Podman does.",
}
TRAINS = {
    "How to train a puppy": "Train a puppy with short lessons. A dog learns fastest when you train it before "
    "meals, and a veterinarian can tell you when the puppy may meet another pet.",
    "Man arrested on a train": "Police arrested a man on the train. The prosecutor told the jury that the train "
    "was full, and his lawyer asked that the defendant be spared prison.",
}


def save(app, *groups):
    for group in groups:
        for title, text in group.items():
            capture(app, title, text)


@pytest.mark.parametrize(("language", "sports"), [("en", "Sports"), ("zh", "体育")])
def test_a_theme_is_named_by_its_topic_or_else_by_its_subject(kb, app, notes, language, sports):
    save(app, SPORTS, DOCKER)
    kb.set(language=language)
    try:
        found = themes(written(app, "weekly"))
    finally:
        kb.set(language="en")
    assert found.keys() >= {"Docker", sports, "混合检索"} and set(found.values()) == {"2"} and len(found) == 4


def test_a_word_with_two_meanings_makes_no_theme(app):
    save(app, TRAINS)
    assert not themes(written(app, "weekly"))


def test_two_notes_on_different_subjects_of_a_field_need_a_third(app):
    capture(
        app,
        "A new console",
        "Nintendo showed its multiplayer gameplay to gamers, as Xbox and PlayStation did.",
    )
    capture(
        app, "A night out", "The singer gave a concert of songs from her album, with a guitar and a piano."
    )
    assert not themes(written(app, "weekly"))
    capture(
        app, "At the pictures", "The actor and the actress won an Oscar for a Hollywood movie, a Disney film."
    )
    assert themes(written(app, "weekly")) == {"Culture and entertainment": "3"}


def test_the_users_tag_names_a_theme(app):
    for title, text in DOCKER.items():
        capture(app, title, text, tags=["homelab"])
    assert themes(written(app, "weekly")) == {"Homelab": "2"}


def test_a_tag_that_says_what_to_do_names_no_theme(app):
    for title, text in DOCKER.items():
        capture(app, title, text, tags=["toread"])
    assert themes(written(app, "weekly")) == {"Docker": "2"}


def test_a_tag_that_is_on_notes_of_any_field_names_no_theme(app):
    for title, text in (DOCKER | SPORTS).items():
        capture(app, title, text, tags=["for-ann"])
    assert themes(written(app, "weekly")) == {"Docker": "2", "Sports": "2"}


@pytest.mark.parametrize("kind", ["weekly", "monthly"])
def test_each_note_has_a_line_of_its_own_below_the_users_words(app, kind):
    titles = [f"{letter * 3}{letter}x" for letter in "bcdfghjklmnp"]
    for title in titles:
        capture(app, title, f"{title}.")
    capture(app, "qqq", "qqq.", remark="Worth a second look")
    review = written(app, kind)
    assert re.findall(r"(?m)^## (.+)", review.body)[0] == "What you noted"
    lines = section(review, "What came in").strip().split("\n")[2:]
    assert len(lines) == len(titles) + 1 and all(line.count("](") == 1 for line in lines)
