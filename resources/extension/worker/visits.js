// This module shows that the page in the active tab is saved, with a badge and with its highlights.
// A tab has an address only where the user has let the extension see it. It goes to the host, and nowhere else.

import { isWebAddress, TAB_ADDRESSES } from "../common/addresses.js";
import { dayOf, tr } from "../common/words.js";
import { activityOf, forgetActivity } from "./activity.js";
import { clearBadge, showOutcome } from "./badge.js";
import { ask } from "./host.js";
import { showHighlights } from "./painting.js";

const SETTLING_MILLISECONDS = 100; // Redirects and held keys pass through many addresses.
let timer;

export function followVisits() {
  chrome.tabs.onUpdated.addListener((tabId, change, tab) => {
    if (!change.url && !change.status) return;
    forgetActivity(tabId, tab.url);
    if (tab.active) showVisitsSoon();
  });
  chrome.tabs.onRemoved.addListener((tabId) => forgetActivity(tabId));
  chrome.tabs.onActivated.addListener(showVisitsSoon);
  chrome.permissions.onAdded.addListener(showVisitsSoon);
  chrome.permissions.onRemoved.addListener(showVisitsSoon);
}

/** Bring the active tab of each window up to date. */
export function showVisitsSoon() {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    for (const tab of await chrome.tabs.query({ active: true })) showVisit(tab);
  }, SETTLING_MILLISECONDS);
}

async function showVisit(tab) {
  const activity = activityOf(tab.id);
  // The badge of a save stays while the save is under way, and until the user has seen what went wrong.
  if (activity && (!activity.state.isOver || (activity.state.problem && !activity.wasSeen))) return;
  const mayAsk = isWebAddress(tab.url) && !tab.incognito;
  const note = mayAsk ? await ask("look_up", { url: tab.url }).catch(() => null) : null;
  const mayMark = await chrome.permissions.contains(TAB_ADDRESSES);
  const now = await chrome.tabs.get(tab.id).catch(() => null);
  if (!now || now.url !== tab.url || activityOf(tab.id) !== activity) return;
  if (mayAsk) showHighlights(tab.id, note);
  const hasText = note && !["pending", "failed"].includes(note.status);
  if (hasText && mayMark) {
    const detail = tr("firstSavedOn", dayOf(note.collected_at));
    showOutcome(tab.id, { tone: "success", headline: tr("alreadySaved"), detail });
  } else if (!activity || (mayMark && mayAsk)) {
    clearBadge(tab.id);
  }
}
