// This module is the worker's only way into a site's page: it reads pages, selections and pictures, and paints.

async function run(target, func, ...args) {
  const [{ result }] = await chrome.scripting.executeScript({ target, func, args, injectImmediately: true });
  return result;
}

/** Return the fields of `save_page` for a tab. Throw if the tab cannot be read. */
export function readPage(tabId) {
  return run({ tabId }, () => ({
    url: location.href,
    title: document.title.toWellFormed(),
    html: document.documentElement.outerHTML.toWellFormed(),
  }));
}

/** Return `{url, text, html, before}` for what is selected, or null. */
export async function readSelection(tabId, frameId = 0) {
  const found = await run({ tabId, frameIds: [frameId] }, () => {
    const selection = getSelection();
    if (!selection.toString().trim()) return null;
    const range = selection.getRangeAt(0);
    const holder = document.createElement("div");
    holder.append(range.cloneContents());
    const ahead = new Range();
    ahead.setStart(document.body, 0);
    ahead.setEnd(range.startContainer, range.startOffset);
    return { text: selection.toString(), html: holder.innerHTML, before: ahead.toString().slice(-300).toWellFormed() };
  });
  return found && { url: (await chrome.tabs.get(tabId)).url, ...found };
}

/** A PictureReader reads a tab's pictures with the page's own cookies. */
export class PictureReader {
  #tabId;
  #reads = new Map();

  constructor(tabId) {
    this.#tabId = tabId;
  }

  async holdDrawn() {
    const list = () => [...document.images].map((image) => image.currentSrc).slice(0, 20);
    for (const address of await run({ tabId: this.#tabId }, list).catch(() => [])) this.#read(address);
  }

  async *read(addresses) {
    for (const address of addresses) {
      const picture = await this.#read(address);
      if (picture) yield { address, ...picture };
    }
  }

  #read(address) {
    const fetchPicture = async (wanted) => {
      const response = await fetch(wanted, { cache: "force-cache" }).catch(() => null);
      if (!response) return null;
      return response.ok ? { data: new Uint8Array(await response.arrayBuffer()).toBase64() } : { isRefused: true };
    };
    if (!this.#reads.has(address)) {
      this.#reads.set(address, run({ tabId: this.#tabId }, fetchPicture, address).catch(() => null));
    }
    return this.#reads.get(address);
  }
}

/** Paint exactly these passages, in place of any earlier ones. */
export async function paint(tabId, highlights) {
  const css = "::highlight(kbtray) { background-color: #ffe680; color: #1a1a1a; }";
  await chrome.scripting.insertCSS({ target: { tabId }, css });
  const paintTexts = (texts) => {
    const highlight = new Highlight();
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const node = walker.currentNode;
      for (const text of texts.filter((each) => node.data.includes(each))) {
        const range = new Range();
        range.setStart(node, node.data.indexOf(text));
        range.setEnd(node, range.startOffset + text.length);
        highlight.add(range);
      }
    }
    CSS.highlights.set("kbtray", highlight);
  };
  await run({ tabId }, paintTexts, highlights.map(({ text }) => text));
}
