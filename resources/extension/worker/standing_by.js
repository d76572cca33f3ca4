// This module tells kbtray that the user is browsing, so that it has its extractor loaded before a page is saved.
// It says nothing about the tabs.

import { latestOnly } from "../common/latest.js";
import { tell } from "./host.js";

const EVERY_MILLISECONDS = 120_000;

async function standBy() {
  // A variable would be lost each time that the browser stops the worker.
  const { toldAt = 0 } = await chrome.storage.session.get("toldAt");
  if (Math.abs(Date.now() - toldAt) < EVERY_MILLISECONDS) return;
  await chrome.storage.session.set({ toldAt: Date.now() });
  tell("stand_by");
}

export function standByWhileBrowsing() {
  const inTurn = latestOnly(standBy);
  chrome.tabs.onActivated.addListener(inTurn);
  chrome.tabs.onUpdated.addListener((_, change, tab) => tab.active && change.status === "complete" && inTurn());
}
