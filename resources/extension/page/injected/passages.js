// This script finds a note's passages in the page. kbtray/text/passage_finding.py does the reverse.

kbtray.passages ??= (() => {
  const { formulas, tree } = kbtray;

  const FORMULA = "\ufffc"; // This one character stands for a formula, in the page's text and in a passage.
  const NOT_TEXT = /^(?:head|script|style|noscript|template|select|textarea|svg|video|audio|canvas|rt|rp)$/;
  const LEFT_OUT_OF_NOTES = "button, sup a, a sup, .sr-only, .visually-hidden, .headerlink, .mw-editsection";
  const SPACE = /[\s\xad\u200b\u200e\u200f\u2060\ufeff]+/gu;
  const ALL_BUT_LETTERS = /[^\p{L}\p{N}]+/gu;
  const TEX = /\$\$[^$]+\$\$|\$(?!\s)[^$]*[^$\s]\$(?!\d)/g;
  const NUMBERING = /\[\^?\d{1,3}\]|^\s*(?:\d{1,3}[.)]|[-•◦▪☐☑])\s/gm;
  const ENOUGH_LETTERS = 8;
  const MOST_REPEATS = 20_000;

  /** List the texts and formulas that are drawn. `isExtra` marks what a note is likely to lack. */
  function collect(element, pieces, isExtra) {
    const tag = tree.tagOf(element);
    if (NOT_TEXT.test(tag)) return pieces;
    isExtra ||= tree.isHidden(element) || tree.matches(element, LEFT_OUT_OF_NOTES);
    if (formulas.isFormula(element)) {
      pieces.push({ node: element, text: FORMULA, isExtra });
    } else if (tree.isFrame(tag)) {
      const top = element.contentDocument && tree.topOf(element.contentDocument);
      if (top) collect(top, pieces, isExtra);
    } else {
      for (const node of tree.drawnChildrenOf(element, tag)) {
        if (tree.isText(node)) pieces.push({ node, text: node.data, isExtra });
        else if (tree.isElement(node)) collect(node, pieces, isExtra);
      }
    }
    return pieces;
  }

  /** An Extract is the page's text without the characters that a pattern matches. It can lead back to the page. */
  class Extract {
    #starts = [];

    constructor(pieces, ignored) {
      this.pieces = pieces;
      this.ignored = ignored;
      this.text = "";
      for (const piece of pieces) {
        this.#starts.push(this.text.length);
        this.text += this.reduce(piece.text);
      }
    }

    reduce(text) {
      return text.replace(this.ignored, "");
    }

    /** Return the passage's `{start, end, agreement}` where the text ahead is most like `before`, or null. */
    find(passage, before) {
      const [wanted, context] = [this.reduce(passage), this.reduce(before)];
      let best = null;
      let start = wanted ? this.text.indexOf(wanted) : -1;
      for (let count = 0; start >= 0 && count < MOST_REPEATS; count++) {
        let agreement = 0;
        while (agreement < context.length && this.text[start - 1 - agreement] === context.at(-1 - agreement))
          agreement++;
        if (agreement > (best?.agreement ?? -1)) best = { start, end: start + wanted.length, agreement };
        start = this.text.indexOf(wanted, start + 1);
      }
      return best;
    }

    /** Return a range for each piece of a stretch, because one range cannot cross the edge of a shadow tree. */
    rangesOf({ start, end }) {
      const first = this.#starts.findLastIndex((place) => place <= start);
      const last = this.#starts.findLastIndex((place) => place < end);
      return this.pieces.slice(first, last + 1).map(({ node, text }, count) => {
        const range = new Range();
        range.selectNodeContents(node);
        if (!tree.isText(node)) return range;
        if (count === 0) range.setStart(node, this.#offsetIn(text, start - this.#starts[first]));
        if (first + count === last) range.setEnd(node, this.#offsetIn(text, end - 1 - this.#starts[last]) + 1);
        return range;
      });
    }

    #offsetIn(text, place) {
      for (const gap of text.matchAll(this.ignored)) {
        if (gap.index > place) break;
        place += gap[0].length;
      }
      return place;
    }
  }

  /** A Finder looks for any number of passages in the page as it is now. */
  class Finder {
    #pieces = collect(tree.topOf(document), [], false);
    #extracts = new Map();

    /** Return the ranges of a passage, or none. */
    find({ text, before }) {
      const whole = this.#findWhole(text, before);
      const lines = text.split("\n").filter((line) => line.trim());
      if (whole.length || lines.length < 2) return whole;
      // The page may have something between two paragraphs that the note left out, such as an advert.
      return lines.flatMap((line, count) => this.#findWhole(line, before + lines.slice(0, count).join("\n")));
    }

    #findWhole(text, before) {
      const asDrawn = (words) => words.replace(TEX, FORMULA).replace(NUMBERING, "");
      const spellings = [
        [text, before],
        [asDrawn(text), asDrawn(before)],
      ];
      const hasEnoughLetters = asDrawn(text).replace(ALL_BUT_LETTERS, "").length >= ENOUGH_LETTERS;
      for (const ignored of hasEnoughLetters ? [SPACE, ALL_BUT_LETTERS] : [SPACE]) {
        let best = null;
        for (const extract of this.#extractsWithout(ignored)) {
          for (const spelling of spellings) {
            const found = extract.find(...spelling);
            if (found && found.agreement > (best?.agreement ?? -1)) best = { ...found, extract };
          }
        }
        if (best) return best.extract.rangesOf(best);
      }
      return [];
    }

    #extractsWithout(ignored) {
      if (!this.#extracts.has(ignored)) {
        const plain = this.#pieces.filter((piece) => !piece.isExtra);
        const choices = plain.length < this.#pieces.length ? [plain, this.#pieces] : [plain];
        this.#extracts.set(
          ignored,
          choices.map((pieces) => new Extract(pieces, ignored)),
        );
      }
      return this.#extracts.get(ignored);
    }
  }

  return { Finder };
})();
