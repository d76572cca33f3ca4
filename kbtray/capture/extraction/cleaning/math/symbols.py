"""This module writes the characters of a formula as TeX."""

import re
import unicodedata
from functools import lru_cache


def _commands(table: str) -> dict[str, str]:
    """Read a table in which each entry is a character followed by the name of its command."""
    return {entry[0]: f"\\{entry[1:]}" for entry in table.split()}


_COMMANDS = _commands(
    """αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu µmu νnu
    ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta
    ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap
    ⨁bigoplus ⨂bigotimes ⋁bigvee ⋀bigwedge ±pm ∓mp ×times ÷div ⋅cdot ·cdot ∘circ ∙bullet ⊕oplus ⊗otimes ⊙odot ∪cup
    ∩cap ∖setminus ∧wedge ∨vee ¬neg ≤leq ≥geq ≠neq ≈approx ≡equiv ∼sim ≃simeq ≅cong ∝propto ≪ll ≫gg ∈in ∉notin ∋ni
    ⊂subset ⊃supset ⊆subseteq ⊇supseteq ⊥perp ∥parallel ∣mid →to ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇐Leftarrow
    ⇔Leftrightarrow ↦mapsto ⟶longrightarrow ⟹Longrightarrow ⟺Longleftrightarrow ↑uparrow ↓downarrow ∞infty ∂partial
    ∇nabla ∀forall ∃exists ∅emptyset ℓell ℏhbar ℵaleph ℜRe ℑIm ∠angle †dagger …ldots ⋯cdots ⋮vdots ⋱ddots ⟨langle
    ⟩rangle 〈langle 〉rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖| ′prime √surd \\backslash ~sim {{ }} %% ## && __ $$"""
) | {
    "−": "-",
    "∗": "*",
    "ℎ": "h",
    "^": r"\wedge",
    "″": r"\prime\prime",
    "‴": r"\prime\prime\prime",
    "\xa0": "\\ ",
    # KaTeX draws these over the next sign, to strike it through.
    "\ue020": r"\not",
    "\u0338": r"\not",
}
_FUNCTIONS = frozenset(
    """arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf limsup ln log max
    min Pr sec sin sinh sup tan tanh""".split()  # noqa: SIM905
)
# These are the values of `mathvariant`, which are also the words in the Unicode names of such letters.
_FONTS = {
    "double-struck": r"\mathbb",
    "script": r"\mathcal",
    "fraktur": r"\mathfrak",
    "black-letter": r"\mathfrak",
    "sans-serif": r"\mathsf",
    "monospace": r"\mathtt",
    "bold-italic": r"\boldsymbol",
    "bold italic": r"\boldsymbol",
    "bold": r"\mathbf",
}
_INVISIBLE = re.compile("[\u2061-\u2064\u200b\ufe00-\ufe0f]")
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+$")
_IN_TEXT = str.maketrans({sign: f"\\{sign}" for sign in "{}%#&_$"} | {"\\": "/", "\xa0": " "})


def joined(parts: list[str]) -> str:
    """Join pieces of TeX, with a space only where a command would otherwise run into a letter."""
    pieces: list[str] = []
    for part in filter(None, parts):
        if pieces and part[0].isalnum() and _ENDS_IN_COMMAND.search(pieces[-1][-30:]):
            pieces.append(" ")
        pieces.append(part)
    return "".join(pieces)


def token_to_tex(kind: str, text: str, variant: str) -> str:
    """Return the TeX for the text of an `mi`, `mn`, `mo`, `ms` or `mtext`."""
    text = re.sub(r"[ \t\r\n]+", " ", _INVISIBLE.sub("", text))
    if kind in ("mtext", "ms") and any(sign.isascii() or sign.isalpha() for sign in text.strip()):
        return rf"\text{{{unicodedata.normalize('NFKC', text).translate(_IN_TEXT)}}}"
    text = unicodedata.normalize("NFC", text.strip(" "))
    if (word := "".join(text.split())) in _FUNCTIONS:
        return f"\\{word}"
    tex = joined([_character(sign) for sign in text])
    font = _font(variant)
    if not font and text.isascii() and text.isalpha() and (len(text) > 1 or variant == "normal"):
        font = r"\operatorname" if kind == "mo" else r"\mathit" if variant == "italic" else r"\mathrm"
    return f"{font}{{{tex}}}" if font and tex else tex


def _font(description: str) -> str:
    return next((font for word, font in _FONTS.items() if word in description), "")


@lru_cache(maxsize=1024)
def _character(sign: str) -> str:
    if sign in _COMMANDS or sign.isspace():
        return _COMMANDS.get(sign, r"\,")
    decomposition = unicodedata.decomposition(sign)
    if not decomposition.startswith("<font>"):
        return sign
    plain = _character(chr(int(decomposition.split()[1], 16)))
    font = _font(unicodedata.name(sign).lower())
    return f"{font}{{{plain}}}" if font else plain
