// This is the extension's worker, which does all the saving, so that closing the popup or a tab loses nothing.
// It obeys the browser's own keys, menus and address bar, and the popup. No page or script in a page can reach it.

import { grantWish } from "./all_tabs.js";
import { avoidMenuBarKeys } from "./keys.js";
import { createMenu, runMenuItem } from "./menus.js";
import { answerAddressBar } from "./omnibox.js";
import { openPopup, openSearch, saveAndConfirm } from "./opening.js";
import { acceptPopup, searchInOpenPopup } from "./popup_link.js";
import { standByWhileBrowsing } from "./standing_by.js";
import { followUpgrades } from "./upgrades.js";
import { followVisits } from "./visits.js";

const COMMANDS = {
  "save-page": (tab) => saveAndConfirm("page", tab),
  highlight: (tab) => saveAndConfirm("highlight", tab),
  search: () => searchInOpenPopup() || openSearch(),
};

// A browser wakes a sleeping worker only for the listeners that are added as it starts.
chrome.commands.onCommand.addListener((command, tab) => tab && COMMANDS[command](tab));
chrome.runtime.onConnect.addListener(acceptPopup);
chrome.runtime.onInstalled.addListener(createMenu);
chrome.runtime.onInstalled.addListener(avoidMenuBarKeys);
chrome.runtime.onStartup.addListener(createMenu);
chrome.contextMenus.onClicked.addListener(runMenuItem);
chrome.permissions.onAdded.addListener(async () => {
  if (await grantWish()) await openPopup("all-tabs");
});
answerAddressBar();
followUpgrades();
followVisits();
standByWhileBrowsing();
