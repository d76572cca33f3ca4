// This module is the extension's part of the context menu.

import { ALL_SITES } from "../common/addresses.js";
import { tr } from "../common/words.js";
import { saveAllTabsOnceAllowed } from "./all_tabs.js";
import { openPopup, openSearch, saveAndConfirm } from "./opening.js";

// Each id is also the name of the item's text.
const ITEMS = {
  savePage: { contexts: ["page", "frame"], run: (tab) => saveAndConfirm("page", tab) },
  saveSelection: { contexts: ["selection"], run: (tab, click) => saveAndConfirm("selection", tab, click) },
  highlightSelection: { contexts: ["selection"], run: (tab, click) => saveAndConfirm("highlight", tab, click) },
  saveLink: { contexts: ["link"], run: (tab, click) => saveAndConfirm("link", tab, click.linkUrl) },
  savePicture: { contexts: ["image"], run: (tab, click) => saveAndConfirm("picture", tab, click) },
  saveAllTabs: { contexts: ["page", "frame", "action"], run: saveAllTabs },
  searchNotes: { contexts: ["action"], run: () => openSearch() },
};

let hasMenu = false;

export async function createMenu() {
  if (hasMenu) return; // A browser that has just been updated reports both an installation and a start.
  hasMenu = true;
  await chrome.contextMenus.removeAll();
  for (const [id, { contexts }] of Object.entries(ITEMS)) chrome.contextMenus.create({ id, contexts, title: tr(id) });
}

export async function runMenuItem(click, tab) {
  // A click in the browser's PDF viewer comes with a tab that has no id.
  const clicked = tab?.id >= 0 ? tab : (await chrome.tabs.query({ active: true, lastFocusedWindow: true }))[0];
  await ITEMS[click.menuItemId].run(clicked, click);
}

async function saveAllTabs(tab) {
  // Without the permission, the popup gives the reason and asks for it.
  if (await chrome.permissions.contains(ALL_SITES)) await saveAllTabsOnceAllowed(tab.windowId);
  await openPopup("all-tabs");
}
