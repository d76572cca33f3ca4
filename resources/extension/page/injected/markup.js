// This script writes the drawn tree as HTML. What only a browser can know goes into `data-kbtray-*` attributes,
// and kbtray/capture/extraction/cleaning/drawn.py decides what to make of them.

kbtray.markup ??= (() => {
  const { bytes, formulas, frames, tree } = kbtray;
  const { attributeNamesOf, attributeOf, drawnChildrenOf, isElement, isText, tagOf, textOf } = tree;

  const words = (text) => new Set(text.split(" "));
  const VOID = words("area base br col embed hr img input link meta param source track wbr");
  // The extractor reads nothing inside these, and some of them hold what the user has typed.
  const EMPTIED = words("canvas datalist frame iframe noembed noframes select template textarea");
  const NEVER_DRAWN = words("head title base link meta script noscript template source track param rp");
  const RENAMED = new Map(Object.entries({ frame: "iframe", plaintext: "pre", xmp: "pre", listing: "pre" }));
  // A page's scripts may copy what the user types into any attribute of a field, so only these are sent.
  const FIELD_ATTRIBUTES = words("type class id disabled hidden");
  const PLAIN_NAME = /^[a-z_][\w:.-]*$/i;
  const UNREAD_ATTRIBUTE = /^(?:on[a-z]+|srcdoc|nonce|value)$/;
  const SPECIAL = /[&<>"]/;
  const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  const DEEPEST = 900; // The extractor refuses a page that nests 1,000 deep.
  const LARGEST_BLOB = 10_000_000;
  const MOST_CANVAS_PIXELS = 20_000_000;
  const LEAST_CANVAS_SIDE = 50;

  const escaped = (text) => (SPECIAL.test(text) ? text.replace(/[&<>"]/g, (sign) => ESCAPES[sign]) : text);

  /** A Markup collects the HTML of a page or a selection. */
  class Markup {
    // Each is a string, `{frame}` for a frame of another origin, or `{html, isPicture}` for what can be left out.
    #parts = [];
    #reading = [];
    #canvasPixels = 0;
    #selected;

    /** `selected` maps the only nodes to write: a text to its selected part, and an element to whether it is whole. */
    constructor(selected = null) {
      this.#selected = selected;
    }

    /** Write a whole document. `loadedFrom` is the address that it had before any in-page navigation. */
    addPage(page, loadedFrom) {
      const top = tree.topOf(page);
      const attributes = this.#attributes(top, { "data-kbtray-loaded-from": loadedFrom });
      this.#parts.push(`<!doctype html><html${attributes}><head><meta charset="utf-8">`);
      const body = tree.bodyOf(page);
      const others = tree.childNodesOf(top).filter((node) => node !== body && isElement(node));
      // Anything else in the head would make the extractor's parser start the body early.
      for (const claim of tree.findAll(page, "head :is(title, meta, link, base, script)")) {
        this.#element(claim, { depth: 2 });
      }
      this.#parts.push(`</head><body${body ? this.#attributes(body) : ""}>`);
      const context = { depth: 2, isShown: Boolean(body) && !tree.isHidden(body) };
      if (body) this.#children(body, tagOf(body), context);
      for (const stray of others.filter((node) => tagOf(node) !== "head")) this.#element(stray, context);
      this.#parts.push("</body></html>");
    }

    /** Write an element that stands outside its own document, with the base that its addresses are relative to. */
    addPart(element, depth = 0) {
      this.#parts.push(`<div data-kbtray-base="${escaped(tree.baseOf(element))}">`);
      this.#element(element, { depth: depth + 1, isShown: true, isPart: true, isClipped: Boolean(this.#selected) });
      this.#parts.push("</div>");
    }

    /** Wait for the blob: pictures, and return the parts with neighbouring strings joined. */
    async finish() {
      await Promise.all(this.#reading);
      const joined = [];
      let start = 0;
      this.#parts.forEach((part, position) => {
        if (typeof part === "string") return;
        joined.push(this.#parts.slice(start, position).join("").toWellFormed(), part);
        start = position + 1;
      });
      return [...joined, this.#parts.slice(start).join("").toWellFormed()];
    }

    #children(element, tag, context) {
      let keepsLines;
      for (const child of drawnChildrenOf(element, tag)) {
        if (context.isClipped && !this.#selected.has(child)) {
          // A row keeps its empty cells, so that the selected ones stay in their columns.
          if (tag === "tr" && isElement(child)) this.#parts.push("<td></td>");
        } else if (isElement(child)) {
          this.#element(child, context);
        } else if (isText(child)) {
          const text = escaped(context.isClipped ? this.#selected.get(child) : child.data);
          const mayBreak = !context.isLiteral && text.includes("\n") && (tag === "span" || /\S/.test(text));
          if (mayBreak) keepsLines ??= /^(?:pre|break-spaces)/.test(getComputedStyle(element).whiteSpace);
          this.#parts.push(mayBreak && keepsLines ? text.replaceAll("\n", "<br>") : text);
        }
      }
    }

    #element(element, outer) {
      const tag = tagOf(element);
      if (this.#isLeftOut(element, tag, outer)) return;
      const isHidden = outer.isShown && !NEVER_DRAWN.has(tag) && tree.isHidden(element);
      const changes = isHidden ? { "data-kbtray-unseen": "" } : {};
      if (this.#addSpecial(element, tag, changes, outer)) return;

      let name = RENAMED.get(tag) ?? tag;
      if (!PLAIN_NAME.test(name) || ["html", "head", "body", "frameset"].includes(name)) name = "div";
      // Words from inside one item or cell are not a list or a table.
      if (outer.isClipped && outer.depth === 1 && ["li", "td", "th"].includes(name)) name = "div";
      const hasTags = outer.depth < DEEPEST && (tag !== "slot" || isHidden);
      if (hasTags) this.#parts.push(`<${name}${this.#attributes(element, changes)}>`);
      if (VOID.has(name)) return;
      if (!EMPTIED.has(tag)) this.#content(element, tag, isHidden, outer);
      if (hasTags) this.#parts.push(`</${name}>`);
      if (tree.isFrame(tag) && !isHidden && frames.isContent(element)) this.#addFrame(element, outer.depth);
    }

    #content(element, tag, isHidden, outer) {
      const isLiteral = outer.isLiteral || tag === "pre" || tag === "math" || tag === "mjx-container";
      // The extractor takes an element that it does not know to be inline.
      const isBlock = !isLiteral && tag.includes("-") && /^(?:block|flex|grid)/.test(getComputedStyle(element).display);
      if (isBlock) this.#parts.push("<div>");
      this.#children(element, tag, {
        depth: outer.depth + (isBlock ? 2 : 1),
        isShown: outer.isShown && !isHidden && tag !== "math" && tag !== "svg",
        isClipped: outer.isClipped && !this.#selected.get(element),
        isPart: outer.isPart,
        isLiteral,
      });
      if (isBlock) this.#parts.push("</div>");
    }

    #isLeftOut(element, tag, { isPart }) {
      switch (tag) {
        case "style":
          return true;
        case "svg":
          return !tree.find(element, "[data-mml-node]");
        case "input":
          return element.type === "hidden";
        case "meta":
          return isPart || tree.matches(element, "[charset], [http-equiv]");
        case "script":
          return isPart && !tree.matches(element, "[type^='math/']");
        default:
          return isPart && (tag === "title" || tag === "base" || tag === "link");
      }
    }

    /** Write an element that needs a form of its own and return true, or else only note the `changes` to its attributes. */
    #addSpecial(element, tag, changes, { isShown, isClipped }) {
      if (tag === "script") {
        const source = textOf(element).replace(/<(?=\/?script)/gi, "\\u003c");
        this.#parts.push({ html: `<script${this.#attributes(element)}>${source}</script>`.toWellFormed() });
        return true;
      }
      if (tag === "canvas") return isShown && this.#addCanvas(element);
      if (tag === "img") return this.#addPicture(element, changes);
      if (tag === "noscript" && !element.firstElementChild) changes["data-kbtray-source"] = "";
      if (tag === "input" && element.type === "checkbox") changes.checked = element.checked ? "" : null;
      if (tag === "mjx-container") changes["data-tex"] = formulas.mathJaxSources.get(element);
      if (tag === "ol" && isClipped) {
        const skipped = [...element.children].findIndex((item) => this.#selected.has(item));
        if (skipped > 0) changes.start = String(element.start + skipped);
      }
      return false;
    }

    #addPicture(image, changes) {
      const address = image.complete ? image.currentSrc : "";
      if (!address?.startsWith("blob:")) {
        // A relative address no longer leads to the picture once the page has changed its own address.
        if (address?.startsWith("http") && !image.srcset && !image.closest("picture")) changes.src = address;
        return false;
      }
      const part = { html: "", isPicture: true };
      const attributes = this.#attributes(image, { ...changes, src: null, srcset: null });
      const read = async () => {
        // Many pages revoke the address as soon as the picture is drawn.
        const { blob } = await bytes.download(address, LARGEST_BLOB).catch(() => ({}));
        const data = blob?.type.startsWith("image/") ? await bytes.toDataAddress(blob) : bytes.snapshot(image);
        part.html = `<img${attributes} src="${escaped(data)}">`.toWellFormed();
      };
      this.#parts.push(part);
      this.#reading.push(read());
      return true;
    }

    #addCanvas(canvas) {
      const style = getComputedStyle(canvas);
      const isBackdrop = style.position === "fixed" || style.pointerEvents === "none" || Number(style.zIndex) < 0;
      if (isBackdrop || !(Math.min(canvas.clientWidth, canvas.clientHeight) >= LEAST_CANVAS_SIDE)) return false;
      this.#canvasPixels += canvas.width * canvas.height;
      if (this.#canvasPixels > MOST_CANVAS_PIXELS || !bytes.hasDrawing(canvas)) return false;
      const alt = escaped(canvas.ariaLabel ?? canvas.title).toWellFormed();
      this.#parts.push({ html: `<img alt="${alt}" src="${bytes.snapshot(canvas)}">`, isPicture: true });
      return true;
    }

    #addFrame(frame, depth) {
      const page = frame.contentDocument;
      if (this.#selected) return;
      if (page && tree.bodyOf(page)) this.addPart(tree.bodyOf(page), depth);
      else if (frame.contentWindow) this.#parts.push({ frame: frames.nameOf(frame.contentWindow, frame.src) });
    }

    /** Return an element's attributes as HTML. A change sets an attribute, or removes it if it is null. */
    #attributes(element, changes = {}) {
      const isField = ["input", "textarea"].includes(tagOf(element));
      let html = "";
      for (const name of attributeNamesOf(element)) {
        if (changes[name] !== undefined && Object.hasOwn(changes, name)) continue;
        if (isField ? !FIELD_ATTRIBUTES.has(name) : !PLAIN_NAME.test(name) || UNREAD_ATTRIBUTE.test(name)) continue;
        // A style sheet can show an element in spite of this attribute.
        if (name === "hidden" && tree.isVisible(element)) continue;
        html += ` ${name}="${escaped(attributeOf(element, name) ?? "")}"`;
      }
      for (const name in changes) if (typeof changes[name] === "string") html += ` ${name}="${escaped(changes[name])}"`;
      return html;
    }
  }

  return { Markup };
})();
