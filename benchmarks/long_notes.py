"""This module makes up long notes with pictures, formulas and code, for timing the reader."""

import os
import random

from PIL import Image

SENTENCE = "the reader keeps its place while a long article with many pictures is still being laid out"
ENGLISH = SENTENCE.split()
CHINESE = [chr(code) for code in range(0x4E00, 0x4E00 + 2500)]


def paragraph(dice):
    if dice.random() < 0.5:
        clauses = ("".join(dice.choices(CHINESE, k=dice.randint(6, 18))) for _ in range(12))
        return "，".join(clauses) + "**重点**，见[出处](https://example.com/a)。"
    return (
        " ".join(dice.choices(ENGLISH, k=45)) + " with **bold**, `code` and [a link](https://example.com/a)."
    )


def article(dice, characters):
    """Return Markdown with 50 pictures and 200 formulas in each 100,000 characters."""
    parts = []
    for number in range(characters // 2000):
        section = [
            f"## Section {number}",
            f"![Figure](picture-{number % 50}.{'png' if number % 2 else 'jpg'})",
        ]
        section += [rf"{paragraph(dice)} $x_{{{number}}}^{at} + \frac{{a}}{{b}}$" for at in range(3)]
        section.append(rf"$$\sum_{{i=1}}^{{{number}}} \int_0^\infty e^{{-x^2}} \sqrt{{i}} \, dx$$")
        section.append(f"```python\ndef f(x):\n    return x * {number}  # a comment\n```")
        while len("\n\n".join(section)) < 2000:
            section.append(paragraph(dice))
        parts += section
    return "\n\n".join(parts)


def write_article(kb):
    """Write `article.md`, of 100,000 characters, and its 50 pictures of 2,400 by 1,600 pixels."""
    image = Image.effect_noise((600, 400), 40).resize((2400, 1600)).convert("RGB")
    kb.write("article.md", article(random.Random(7), 100_000))
    for kind in ("jpg", "png"):
        image.save(original := kb.vault / f"original.{kind}")
        for number in range(50):
            os.link(original, kb.vault / f"picture-{number}.{kind}")
