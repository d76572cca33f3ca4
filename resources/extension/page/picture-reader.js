// This module gets the pictures that a note wants from the tab that showed them.

import "./injected/bytes.js";
import { call, callAll, within } from "./calls.js";

const { bytes } = globalThis.kbtray;

const LARGEST_PICTURE = 30_000_000; // In base64, one of these and a full batch still fit a message.
const PATIENCE_MS = 45_000; // The page gives up on a download by itself, unless it hangs.
const AT_ONCE = 6;
const MOST_HELD = 40;
const MOST_HELD_BYTES = 12_000_000;
const LARGEST_HELD = 3_000_000;

/** Return a form of an address that does not depend on how it was percent-encoded. */
function keyOf(address) {
  const href = URL.parse(address)?.href.split("#")[0] ?? address;
  return href.replace(/%([\da-f]{2})/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));
}

/**
 * Fetch a picture with the extension's own rights, which the page's CORS rules do not bind.
 * A page must not be able to aim these at anything new, so the caller passes only an address that the page has drawn,
 * and no redirect is followed.
 */
async function fetchDrawn(address) {
  const { protocol, hostname } = new URL(address);
  if (!/^https?:/.test(protocol) || !(await chrome.permissions.contains({ origins: [`${protocol}//${hostname}/*`] }))) {
    return null;
  }
  const { blob } = await bytes.download(address, LARGEST_PICTURE, { credentials: "include", redirect: "error" });
  return blob?.size && !blob.type.startsWith("text/") ? { data: await bytes.toBase64(blob) } : null;
}

/** A PictureReader reads the pictures of one tab. */
export class PictureReader {
  #tabId;
  #origin;
  #pictures = new Map(); // by the key of each address that they have
  #held = new Map(); // by the address that was drawn
  #holding = Promise.resolve();
  #isReading = false;

  constructor(tabId) {
    this.#tabId = tabId;
  }

  /** Start reading the largest pictures that are drawn, in case the tab is closed before the note asks for them. */
  holdDrawn() {
    this.#holding = this.#survey();
    return this.#holding.then(() => this.#hold());
  }

  /** Yield `{address, data}` or `{address, isRefused: true}` for each address that can be read, in any order. */
  async *read(addresses) {
    if (!addresses.length) return;
    this.#isReading = true;
    await this.#holding;
    const isOpen = await this.#survey();
    const waiting = [...new Set(addresses)];
    const running = new Map();
    while (waiting.length || running.size) {
      for (const address of waiting.splice(0, AT_ONCE - running.size)) {
        running.set(
          address,
          this.#readOne(address, isOpen).then((result) => ({ address, ...result })),
        );
      }
      const picture = await Promise.race(running.values());
      running.delete(picture.address);
      if (picture.data || picture.isRefused) yield picture;
    }
  }

  /** Learn which frame has which picture. Return whether the tab still shows the same site. */
  async #survey() {
    let frames = await callAll(this.#tabId, "pictures.survey");
    if (!frames.length) frames = [{ frameId: 0, value: await this.#call(0, "pictures.survey") }];
    const origin = frames.find(({ frameId }) => frameId === 0)?.value?.origin;
    this.#origin ??= origin;
    if (!origin || origin !== this.#origin) return false;
    // The top frame comes last, so that it wins where several frames have one address.
    for (const { frameId, value } of frames.sort((one, other) => other.frameId - one.frameId)) {
      for (const found of value.pictures.sort((one, other) => Boolean(one.drawn) - Boolean(other.drawn))) {
        const picture = { ...found, frameId };
        for (const address of [found.drawn, ...found.addresses]) this.#pictures.set(keyOf(address), picture);
      }
    }
    return true;
  }

  async #hold() {
    const drawn = [...new Set(this.#pictures.values())].filter((picture) => picture.drawn.startsWith("http"));
    const waiting = drawn.sort((one, other) => other.area - one.area).slice(0, MOST_HELD);
    let size = 0;
    const work = async () => {
      while (waiting.length && size < MOST_HELD_BYTES && !this.#isReading) {
        const { drawn: address, frameId, number } = waiting.shift();
        const reading = this.#call(frameId, "pictures.read", address, number, LARGEST_HELD);
        this.#held.set(address, reading);
        const result = await reading;
        size += result?.data?.length ?? 0;
      }
    };
    await Promise.all([work(), work(), work()]);
  }

  /** Try each way of getting a picture, from the most faithful to the least. */
  async #readOne(address, isOpen) {
    if (address.startsWith("data:")) {
      const { blob } = await bytes.download(address, LARGEST_PICTURE).catch(() => ({}));
      return blob && { data: await bytes.toBase64(blob) };
    }
    const picture = this.#pictures.get(keyOf(address));
    const { frameId = 0, number = -1, drawn = "" } = picture ?? {};
    const inPage = (path, ...args) => (isOpen ? this.#call(frameId, path, ...args) : null);
    const isDrawn = Boolean(drawn) && keyOf(drawn) === keyOf(address);
    const wanted = isDrawn ? null : await inPage("pictures.read", address, number, LARGEST_PICTURE);
    if (wanted?.data || !(isDrawn || (drawn && picture.canStandIn))) return wanted;

    let result = await this.#held.get(drawn);
    if (!result) result = await inPage("pictures.read", drawn, number, LARGEST_PICTURE);
    if (result?.data) return result;
    const fetched = !result && picture.isLoadingProven ? await fetchDrawn(drawn).catch(() => null) : null;
    return fetched ?? (await inPage("pictures.readPixels", number)) ?? (isDrawn ? result : wanted);
  }

  /** The tab may be closed or hang at any moment, which is no error here. */
  #call(frameId, path, ...args) {
    return within(PATIENCE_MS, call(this.#tabId, frameId, path, ...args), null);
  }
}
