// This script reads what a tab shows: a page, a frame of another origin in it, or a file.

kbtray.reading ??= (() => {
  const { bytes, formulas, frames, tree } = kbtray;
  const { Markup } = kbtray.markup;

  /** Return `{url, title}` with the `parts` of a page, or with a file. See `callWithFormulas` for `sources`. */
  async function readPage(largestFile, sources) {
    const about = { url: location.href, title: tree.titleOf(document) };
    const type = tree.contentTypeOf(document);
    if (!/html|^multipart\//.test(type)) return { ...about, ...(await readFile(type, largestFile)) };
    if (!sources && formulas.hasMathJax()) return { needsFormulas: true };
    formulas.learnMathJax(sources ?? []);
    const markup = new Markup();
    markup.addPage(document, performance.getEntriesByType("navigation")[0]?.name ?? location.href);
    return { ...about, parts: await markup.finish() };
  }

  async function readFile(type, largestFile) {
    const answer = await bytes.download(location.href, largestFile).catch(() => ({}));
    // A server may answer the second request with something else, such as its sign-in page.
    if (answer.blob && !answer.type.includes("html")) {
      return { file: await bytes.toBase64(answer.blob), content_type: answer.type || type };
    }
    const shown = tree.find(tree.topOf(document), "body > pre, body > img");
    if (shown && tree.tagOf(shown) === "pre") {
      return { file: await bytes.toBase64(new Blob([tree.textOf(shown)])), content_type: `${type}; charset=utf-8` };
    }
    const picture = shown && bytes.snapshot(shown);
    if (!picture) throw new Error("The file cannot be read again, or is too large.");
    return { file: bytes.base64In(picture), content_type: "image/png" };
  }

  /** Return `{name, parts}` for a frame that its parent cannot read, and null for any other. */
  async function readForeignFrame() {
    const body = tree.bodyOf(document);
    if (!frames.isForeign() || !body) return null;
    const markup = new Markup();
    markup.addPart(body);
    return { name: frames.nameOf(window, location.href), parts: await markup.finish() };
  }

  return { readForeignFrame, readPage };
})();
