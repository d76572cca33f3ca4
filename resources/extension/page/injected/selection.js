// This script reads what the user has selected, as text and as HTML.

kbtray.selection ??= (() => {
  const { formulas, frames, tree } = kbtray;
  const { isElement, isText, parentOf, tagOf } = tree;

  const LONGEST_BEFORE = 300;
  const NOT_TEXT = /^(?:script|style|noscript|template|select|textarea|svg|iframe|video|audio|canvas|rt|rp)$/;
  const NEEDS_PARENT = /^(?:a|b|strong|i|em|s|del|code|kbd|span|mark|slot|font|u|tr|tbody|thead|tfoot)$/;
  const CODE = "pre, .cm-content, .CodeMirror-code";

  /** Return the element that has the focus, looking into shadow roots and into frames that can be read. */
  function findFocus() {
    let page = document;
    let element = tree.focusOf(page);
    while (element) {
      const inner = tree.isFrame(tagOf(element)) ? element.contentDocument : null;
      const next = inner ? tree.focusOf(inner) : tree.shadowOf(element)?.activeElement;
      page = inner ?? page;
      if (!next) break;
      element = next;
    }
    return { page, element };
  }

  function readField(field) {
    const { value, selectionStart: start, selectionEnd: end } = field;
    const isSecret = field.type === "password" || /password/.test(field.autocomplete);
    return isSecret ? null : { text: value.slice(start, end), html: "", before: value.slice(0, start) };
  }

  /** Return the selection's ends. `getRangeAt` would give a shadow tree's host in place of what is selected in it. */
  function rangeOf(page) {
    const selection = tree.windowOf(page).getSelection();
    if (!selection?.rangeCount) return null;
    const shadowRoots = [];
    tree.visitElements(page, (element, tag) => shadowRoots.push(tree.shadowOf(element, tag)));
    const roots = shadowRoots.filter(Boolean);
    return selection.getComposedRanges?.({ shadowRoots: roots })[0] ?? selection.getRangeAt(0);
  }

  /** A Sweep walks the drawn tree up to the end of a range, and notes what lies ahead of the range and inside it. */
  class Sweep {
    before = "";
    text = "";
    selected = new Map(); // This is what a Markup takes.
    commonAncestors = null; // of all that is selected, from the outside in
    #ancestors = [];
    #isInside = false;
    #isOver = false;
    #isEndOfLine = true;
    #start;
    #end;

    constructor(range) {
      const edge = (container, offset) => ({ container, offset, next: tree.childNodesOf(container)[offset] });
      this.#start = edge(range.startContainer, range.startOffset);
      this.#end = edge(range.endContainer, range.endOffset);
    }

    visit(node, isShown) {
      this.#pass((edge) => edge.next === node);
      if (this.#isOver) return;
      if (isText(node)) this.#visitText(node, isShown);
      else if (isElement(node)) this.#visitElement(node, isShown);
    }

    #pass(isAt) {
      if (isAt(this.#start)) this.#isInside = true;
      if (isAt(this.#end)) this.#isOver = true;
    }

    #visitText(node, isShown) {
      const isFirst = node === this.#start.container;
      const from = isFirst ? this.#start.offset : this.#isInside ? 0 : node.length;
      const to = node === this.#end.container ? this.#end.offset : node.length;
      this.#pass((edge) => edge.container === node);
      if (!isShown) return;
      const keepsSpace = /^(?:pre|break-spaces)/.test(getComputedStyle(this.#ancestors.at(-1)).whiteSpace);
      const shown = (text) => (keepsSpace ? text : text.replace(/[ \t\r\n]+/g, " "));
      this.#addBefore(shown(node.data.slice(0, from)));
      const part = node.data.slice(from, to);
      if (part) this.#select(node, part, shown(part));
    }

    #visitElement(element, isShown) {
      const tag = tagOf(element);
      isShown &&= !NOT_TEXT.test(tag) && !tree.isHidden(element);
      const isFormula = isShown && formulas.isFormula(element);
      const isBlock =
        isShown && (tag === "br" || !/^(?:inline|contents|ruby|math)/.test(getComputedStyle(element).display));
      if (isBlock) this.#breakLine();
      this.#ancestors.push(element);
      for (const child of tree.drawnChildrenOf(element, tag)) {
        if (!this.#isOver) this.visit(child, isShown && !isFormula);
      }
      this.#ancestors.pop();
      const hasEnded = this.#isOver;
      this.#pass(({ container }) => container === element || (container.host === element && !parentOf(container)));
      if (isFormula) this.#visitFormula(element);
      else if (isShown && this.#isInside && !hasEnded && /^(?:img|br|hr|input)$/.test(tag))
        this.#select(element, true, "");
      if (isBlock) this.#breakLine();
    }

    /** A formula that is selected in part is taken whole, since a part has no TeX. */
    #visitFormula(formula) {
      const text = `$${formulas.sourceOf(formula).trim()}$`;
      if (!this.#isInside) return this.#addBefore(text);
      this.#select(formula, true, text);
      const script = formulas.scriptOf(formula);
      if (script) this.#select(script, true, "");
    }

    #breakLine() {
      if (!this.#isInside) this.#addBefore(this.before.endsWith("\n") ? "" : "\n");
      else if (!this.#isEndOfLine) this.text += "\n";
      this.#isEndOfLine = true;
    }

    #addBefore(text) {
      if (text !== " " || /\S$/.test(this.before)) this.before = (this.before + text).slice(-LONGEST_BEFORE);
    }

    #select(node, value, text) {
      this.selected.set(node, value);
      // The space between two blocks is not shown, and does not make their parent part of the selection.
      if (text === " " && this.#isEndOfLine) return;
      this.text += text;
      if (text) this.#isEndOfLine = text.endsWith("\n");
      for (const ancestor of this.#ancestors) this.selected.set(ancestor, false);
      this.commonAncestors ??= [...this.#ancestors];
      const common = this.commonAncestors;
      while (common.at(-1) !== this.#ancestors[common.length - 1]) common.pop();
    }
  }

  /** Return the element to write: the smallest that holds the selection, and says that it is code, a table or a link. */
  function holderOf(ancestors) {
    const code = ancestors.findIndex((element) => tree.matches(element, CODE));
    if (code < 0) return ancestors.findLast((element) => !NEEDS_PARENT.test(tagOf(element))) ?? ancestors[0];
    // The language of a block of code is often named by the <div> elements around it.
    return ancestors[ancestors.slice(0, code).findLastIndex((element) => tagOf(element) !== "div") + 1];
  }

  async function readRange(page) {
    const range = rangeOf(page);
    if (!range || range.collapsed) return null;
    const sweep = new Sweep(range);
    sweep.visit(tree.bodyOf(page) ?? tree.topOf(page), true);
    if (!sweep.commonAncestors) return null;
    const markup = new kbtray.markup.Markup(sweep.selected);
    markup.addPart(holderOf(sweep.commonAncestors));
    const html = (await markup.finish()).map((part) => part.html ?? part).join("");
    return { text: sweep.text.replace(/^\n+|\s+$/g, ""), html, before: sweep.before };
  }

  /** Return `{text, html, before}` or null, or `{focusedFrame}` with the name of a frame that must be asked instead. */
  async function readSelection(sources) {
    const { page, element } = findFocus();
    const tag = element && tagOf(element);
    if (tree.isFrame(tag) && !element.contentDocument) {
      return { focusedFrame: frames.nameOf(element.contentWindow, element.src) };
    }
    if (!sources && formulas.hasMathJax()) return { needsFormulas: true };
    formulas.learnMathJax(sources ?? []);
    const isInField = (tag === "input" || tag === "textarea") && element.selectionStart !== element.selectionEnd;
    const found = isInField ? readField(element) : await readRange(page);
    if (!found?.text.trim()) return null;
    return { ...found, text: found.text.toWellFormed(), before: found.before.slice(-LONGEST_BEFORE).toWellFormed() };
  }

  /** Return this frame's name, if its parent cannot read it. */
  const nameForeignFrame = () => (frames.isForeign() ? frames.nameOf(window, location.href) : null);

  return { nameForeignFrame, readSelection };
})();
