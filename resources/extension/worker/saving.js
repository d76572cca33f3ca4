// This module takes each kind of capture from a tab to its note.
// Each function tells `report` what changes in the state that activity.js describes, and throws if it cannot go on.

import { isSamePage, isWebAddress } from "../common/addresses.js";
import { needsSetup, Problem } from "../common/problem.js";
import { tr } from "../common/words.js";
import { PictureReader, readPage, readSelection } from "../page/tab.js";
import { ask } from "./host.js";
import { readPicture, sendPictures } from "./pictures.js";

const SECOND_TRY_MILLISECONDS = 100;
const READING_MILLISECONDS = 30_000; // A page that is busy or shows a dialog never answers.

export async function savePage(tab, report) {
  const reader = new PictureReader(tab.id);
  const { lacksFrames, ...page } = await read(tab, () => readWholePage(tab, reader));
  report({ lacksFrames });
  await finish(await ask("save_page", page), reader, report);
}

export async function saveLink(_, report, url) {
  // The link's pictures are another page's, so this tab must neither read them nor learn their addresses.
  await finish(await ask("save_link", { url }), null, report);
}

/** Save the picture that was clicked. `click` is what the context menu knows about the click. */
export async function savePicture(tab, report, click) {
  const data = await read(tab, () => withSecondTry(() => readPicture(click.srcUrl, new PictureReader(tab.id))));
  report({ lacksPictures: !data });
  const address = isWebAddress(click.srcUrl) ? click.srcUrl : "";
  const receipt = await ask("save_picture", { url: tab.url ?? click.pageUrl, address, data });
  await finish(receipt, null, report);
}

export async function saveSelection(tab, report, click) {
  const selection = await selectionOf(tab, click);
  await finish(await ask("save_selection", selection), new PictureReader(tab.id), report);
}

/** Highlight the selection in its page's note, and save the page first if the host needs it. */
export async function highlight(tab, report, click) {
  const selection = await selectionOf(tab, click);
  try {
    report(confirmed(await ask("highlight", selection)));
    return;
  } catch (error) {
    if (error.code !== "needs-page") throw error;
  }
  const reader = new PictureReader(tab.id);
  try {
    const page = await read(tab, () => readWholePage(tab, reader));
    if (isSamePage(page.url, selection.url)) await ask("save_page", page);
  } catch (error) {
    // If only the page is the trouble, the host still keeps the selection, in a note of its own.
    if (needsSetup(error)) throw error;
  }
  await finish(await ask("highlight", { ...selection, has_sent_page: true }), reader, report);
}

/** Run a function that reads the tab, while the host gets ready. */
async function read(tab, readTab) {
  const hostProblem = ask("prepare").catch((error) => error);
  let timer;
  const tooLate = new Promise((_, reject) => {
    timer = setTimeout(reject, READING_MILLISECONDS);
  });
  try {
    return await Promise.race([readTab(), tooLate]);
  } catch {
    // A user who has yet to set kbtray up hears of that first, whatever the tab shows.
    const advice = tr(isWebAddress(tab.url) ? "unreadableSite" : "unreadableTab");
    throw (await hostProblem) ?? new Problem("unreadable", advice);
  } finally {
    clearTimeout(timer);
  }
}

// WORKAROUND: Chromium can refuse the first script after a key or a menu, before the page's process has heard
// that the user has let the extension in.
async function withSecondTry(readTab) {
  const result = await readTab().catch(() => null);
  if (result) return result;
  await new Promise((resolve) => setTimeout(resolve, SECOND_TRY_MILLISECONDS));
  return readTab();
}

async function readWholePage(tab, reader) {
  const page = await withSecondTry(() => readPage(tab.id));
  reader.holdDrawn();
  return page;
}

async function selectionOf(tab, click) {
  // The menu knows the selected text even where the extension may not enter, such as a frame of another site.
  const plain = click?.selectionText ? { url: tab.url ?? click.pageUrl, text: click.selectionText } : null;
  const selection = await read(tab, async () => {
    try {
      return (await withSecondTry(() => readSelection(tab.id, click?.frameId))) ?? plain;
    } catch (error) {
      if (plain) return plain;
      throw error;
    }
  });
  if (!selection) throw new Problem("nothing-selected", tr("nothingSelectedDetail"));
  return selection;
}

function confirmed({ note, is_new, highlight, absorbed }) {
  // To the user, a link that had failed and now gets its text is a new save.
  return { isConfirmed: true, note, highlight, absorbed, isNew: is_new || note?.status !== "ok" };
}

/** Report the host's receipt, wait until the note is searchable, and send its pictures if there is a reader. */
async function finish(receipt, reader, report) {
  report(confirmed(receipt));
  const { note, error, pictures: wanted } = await ask("finish", { note: receipt.id });
  const pictures = reader ? wanted : [];
  report({ note, warning: error, pictureCount: pictures.length });
  if (pictures.length === 0) return;
  const count = await sendPictures(note.id, pictures, reader, (picturesRead) => report({ picturesRead }));
  report({ lacksPictures: count < pictures.length });
}
