// This module sets the badge and the title of the toolbar button.

import { asText } from "../common/outcomes.js";
import { tr } from "../common/words.js";

const BADGES = {
  working: { text: "…", color: "#6b7280" },
  success: { text: "✓", color: "#3a6ff2" },
  warning: { text: "!", color: "#a86500" },
  error: { text: "!", color: "#c9252b" },
  neutral: { text: null, color: "#6b7280" }, // A tab with no text of its own shows that of all tabs.
};

/** Show an outcome on one tab's button, or on that of every tab if `tabId` is undefined. */
export async function showOutcome(tabId, outcome, text = BADGES[outcome.tone].text) {
  const { action } = chrome;
  // These fail only if the tab has been closed.
  await Promise.allSettled([
    action.setBadgeText({ tabId, text: tabId === undefined ? (text ?? "") : text }),
    action.setBadgeBackgroundColor({ tabId, color: BADGES[outcome.tone].color }),
    action.setBadgeTextColor({ tabId, color: "#ffffff" }),
    action.setTitle({ tabId, title: asText(outcome) }),
  ]);
}

/** Take away a tab's own badge, which uncovers an announcement if there is one. */
export async function clearBadge(tabId) {
  const [title, color] = await Promise.all([chrome.action.getTitle({}), chrome.action.getBadgeBackgroundColor({})]);
  await Promise.allSettled([
    chrome.action.setBadgeText({ tabId, text: null }),
    chrome.action.setBadgeBackgroundColor({ tabId, color }),
    chrome.action.setTitle({ tabId, title }),
  ]);
}

/** Show something that belongs to no open page, until `takeAnnouncement` is called. */
export async function announce(outcome, text) {
  await showOutcome(undefined, outcome, text);
  await refreshActiveTabs();
}

/** Return the text of what was announced, or "", and stop showing it. The browser keeps it while the worker sleeps. */
export async function takeAnnouncement() {
  if (!(await chrome.action.getBadgeText({}))) return "";
  const text = await chrome.action.getTitle({});
  await announce({ tone: "neutral", headline: tr("buttonTitle") });
  return text;
}

async function refreshActiveTabs() {
  await Promise.all((await chrome.tabs.query({ active: true })).map((tab) => clearBadge(tab.id)));
}
