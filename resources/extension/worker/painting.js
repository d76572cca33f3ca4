// This module keeps a tab's painted passages in step with its note.

import { paint } from "../page/tab.js";

const paintedTabs = new Set();

/** Paint the highlights of a note, which may be null. Their comments never enter the page. */
export async function showHighlights(tabId, note) {
  const passages = (note?.highlights ?? []).map(({ text, before }) => ({ text, before }));
  const wasPainted = paintedTabs.delete(tabId);
  if (passages.length > 0) paintedTabs.add(tabId);
  if (passages.length === 0 && !wasPainted) return;
  try {
    await paint(tabId, passages);
  } catch {
    // The tab has been closed, or the extension may not enter its site.
  }
}
