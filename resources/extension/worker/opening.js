// This module opens the popup for a key or a menu. Only a click on the toolbar button makes the popup itself save.

import { Activity, activityOf } from "./activity.js";

const POPUP = "/popup/popup.html";
const CONFIRMING_MILLISECONDS = 300;

/** Open the popup in one of the views that popup/main.js names. Return whether the browser did so. */
export async function openPopup(view) {
  // This is not awaited, since Firefox opens a popup only in the same turn as the user's action.
  chrome.action.setPopup({ popup: `${POPUP}#${view}` });
  try {
    await chrome.action.openPopup();
    return true;
  } catch {
    return false; // The window is not in front, a popup is open already, or this browser cannot do it.
  } finally {
    chrome.action.setPopup({ popup: POPUP });
  }
}

/** Start a save, and confirm it in the popup. If that cannot open, the badge tells the result. */
export async function saveAndConfirm(kind, tab, detail) {
  const activity = new Activity(kind, tab, detail);
  // Opening the popup takes processor time, which the save needs first.
  await Promise.race([activity.answered, new Promise((resolve) => setTimeout(resolve, CONFIRMING_MILLISECONDS))]);
  const now = await chrome.tabs.get(tab.id).catch(() => null);
  if (now?.active && activityOf(tab.id) === activity && !activity.wasSeen) await openPopup("result");
}

/** Open the search, in a tab of its own if the popup cannot open. */
export async function openSearch(query = "") {
  const view = `search=${encodeURIComponent(query)}`;
  if (!(await openPopup(view))) await chrome.tabs.create({ url: `${POPUP}#${view}` });
}
