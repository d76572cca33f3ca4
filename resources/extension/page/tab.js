// This module is the worker's only way into a site's page: it reads pages, selections and pictures, and paints.

import "./injected/bytes.js";
import { LARGEST_FILE, LARGEST_PAGE } from "../common/limits.js";
import { call, callAll, callWithFormulas, within } from "./calls.js";

export { PictureReader } from "./picture-reader.js";

const { bytes } = globalThis.kbtray;

const LONGEST_TITLE = 1000;
// Feishu pads its titles with these. A joiner between two emoji is kept, since it makes them one.
const INVISIBLE = /[\u200b\u200c\u2061-\u2064\u202c\ufeff]|\u200d(?!\p{Extended_Pictographic})/gu;
// Both colours are set, so that the passage is legible on a light page and on a dark one.
const HIGHLIGHT_STYLE = "::highlight(kbtray) { background-color: #ffe37a; color: #1a1a1a; }";

/** Return the fields of `save_page` for a tab, and `lacksFrames`. Throw if the tab cannot be read. */
export async function readPage(tabId) {
  const tab = await chrome.tabs.get(tabId);
  if (tab.discarded) throw new Error("The tab has been discarded.");
  const { parts, title, ...page } = await callWithFormulas(tabId, 0, "reading.readPage", LARGEST_FILE).catch((error) =>
    readViewedPdf(tab, error),
  );
  page.title = (title || "").replace(INVISIBLE, "").trim().slice(0, LONGEST_TITLE).toWellFormed();
  if (!parts) return page;
  const placed = await withForeignFrames(tabId, parts);
  const isRead = (part) => part.frame === undefined;
  return { ...page, html: joinWithinLimit(placed.filter(isRead)), lacksFrames: !placed.every(isRead) };
}

/** Firefox lets no script into its PDF viewer, so the file is fetched from here. Any other failure is thrown again. */
async function readViewedPdf({ url = "", title = "" }, failure) {
  if (!url.startsWith("http") || !/\bpdf\b/i.test(`${url} ${title}`)) throw failure;
  const { blob } = await bytes.download(url, LARGEST_FILE, { credentials: "include" }).catch(() => ({}));
  if (!blob || !(await blob.slice(0, 1024).text()).includes("%PDF-")) throw failure;
  return { url, title, file: await bytes.toBase64(blob), content_type: "application/pdf" };
}

/** Put each frame of another origin in its place, if the extension may read it. */
async function withForeignFrames(tabId, parts) {
  if (!parts.some((part) => part.frame !== undefined)) return parts;
  const answers = await callAll(tabId, "reading.readForeignFrame");
  const frames = new Map(answers.map(({ value }) => [value.name, value.parts]));
  const place = (part) => {
    if (part.frame === undefined) return [part];
    const inner = frames.get(part.frame);
    frames.delete(part.frame);
    return inner?.flatMap(place) ?? [part];
  };
  return parts.flatMap(place);
}

/** Join a page's parts. If that is too much, leave out scripts and then embedded pictures, the largest first. */
function joinWithinLimit(parts) {
  const join = () => parts.map((part) => part.html ?? part).join("");
  const sizeOf = (text) => new TextEncoder().encode(text).length;
  const html = join();
  let excess = html.length * 3 > LARGEST_PAGE ? sizeOf(html) - LARGEST_PAGE : 0;
  if (excess <= 0) return html;
  const optional = parts.filter((part) => part.html);
  optional.sort(
    (one, other) => Boolean(one.isPicture) - Boolean(other.isPicture) || other.html.length - one.html.length,
  );
  for (const part of optional) {
    if (excess <= 0) break;
    if (part.html.length < 2000) continue; // Small scripts hold formulas and what the page says about itself.
    excess -= sizeOf(part.html);
    part.html = "";
  }
  return join();
}

/** Return `{url, text, html, before}` for what is selected in a frame, by default the focused one, or null. */
export async function readSelection(tabId, frameId = 0) {
  let found = await callWithFormulas(tabId, frameId, "selection.readSelection");
  const foreign = found?.focusedFrame === undefined ? [] : await callAll(tabId, "selection.nameForeignFrame");
  while (found?.focusedFrame !== undefined) {
    const position = foreign.findIndex(({ value }) => value === found.focusedFrame);
    if (position < 0) return null;
    found = await callWithFormulas(tabId, foreign.splice(position, 1)[0].frameId, "selection.readSelection");
  }
  return found && { url: (await chrome.tabs.get(tabId)).url, ...found };
}

/** Paint exactly these `{text, before}` passages, in place of any earlier ones. */
export async function paint(tabId, highlights) {
  // A comment has no business in the page's process.
  const passages = highlights.map(({ text, before = "" }) => ({ text, before }));
  // No CSP applies to these. Chromium heeds only the first, and in Firefox only the second reaches into shadow trees.
  const style = { target: { tabId, allFrames: true }, css: HIGHLIGHT_STYLE };
  const origins = passages.length ? ["AUTHOR", "USER"] : [];
  const styling = origins.map((origin) => within(2000, chrome.scripting.insertCSS({ ...style, origin })));
  const missing = await call(tabId, 0, "painting.paint", passages);
  await Promise.all([...styling, callAll(tabId, "painting.paintForeignFrame", missing)]);
}
