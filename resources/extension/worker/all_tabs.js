// This module saves all the tabs of a window, a few at a time.

import { ALL_SITES, isWebAddress } from "../common/addresses.js";
import { outcomeOfAllTabs } from "../common/outcomes.js";
import { describe, needsSetup } from "../common/problem.js";
import { announce } from "./badge.js";
import { ask } from "./host.js";
import { savePage } from "./saving.js";

const AT_ONCE = 3;
const RESULTS = { failed: "failed", review: "short" }; // by the status with which a note ends
const PROMPT_MILLISECONDS = 300_000; // how long the user may take over the browser's question
const KEEP_AWAKE_MILLISECONDS = 20_000;

/** This sends a `change` event whenever the state changes. */
export const allTabsEvents = new EventTarget();

let run = null; // the state of the latest run: `{windowId, rows, problem, isStopped, isOver}`
let wish = null; // the window whose tabs are to be saved once the user allows it

export function allTabsState() {
  return run;
}

/** Forget a run that is over, once the user has seen its summary. */
export function forgetAllTabs() {
  if (run?.isOver) run = null;
}

export function stopAllTabs() {
  if (run) run.isStopped = true;
}

/** Start as soon as the extension may enter all sites. The browser's question about that may close the popup. */
export async function saveAllTabsOnceAllowed(windowId) {
  cancelWish();
  // A browser stops a worker that has called nothing for half a minute, and the wish would go with it.
  const keepAwake = setInterval(() => chrome.runtime.getPlatformInfo(), KEEP_AWAKE_MILLISECONDS);
  wish = { windowId, keepAwake, expiry: setTimeout(cancelWish, PROMPT_MILLISECONDS) };
  await grantWish();
}

export function cancelWish() {
  clearInterval(wish?.keepAwake);
  clearTimeout(wish?.expiry);
  wish = null;
}

/** Start what the user has wished for, if it is allowed by now. Return whether it is. */
export async function grantWish() {
  if (!(await chrome.permissions.contains(ALL_SITES)) || !wish) return false;
  const { windowId } = wish;
  cancelWish();
  const tabs = distinctWebTabs(await chrome.tabs.query({ windowId }));
  if (!run || run.isOver) saveAll(windowId, tabs);
  return true;
}

function distinctWebTabs(tabs) {
  const byAddress = new Map();
  for (const tab of tabs.filter((each) => isWebAddress(each.url))) {
    if (!byAddress.has(tab.url) || isAsleep(byAddress.get(tab.url))) byAddress.set(tab.url, tab);
  }
  return [...byAddress.values()];
}

function isAsleep(tab) {
  return tab.discarded || tab.frozen || tab.status === "unloaded";
}

async function saveAll(windowId, tabs) {
  // A row's result is waiting, working, saved, known, short, link or failed.
  const rows = tabs.map((tab) => ({ title: tab.title || tab.url, result: "waiting", message: "" }));
  run = { windowId, rows, problem: null, isStopped: false, isOver: false };
  let next = 0;
  const saveInTurn = async () => {
    while (next < tabs.length && !run.isStopped) {
      next += 1;
      await saveTab(tabs[next - 1], rows[next - 1]);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, saveInTurn));
  change(run, { isOver: true });
}

async function saveTab(tab, row) {
  change(row, { result: "working" });
  try {
    if (!(await saveIfReadable(tab, row))) await saveAsLink(tab, row);
  } catch (error) {
    // A page that the host has confirmed is safe, whatever happens afterwards.
    change(row, { result: row.result === "working" ? "failed" : row.result, message: error.message });
    if (needsSetup(error)) change(run, { problem: describe(error), isStopped: true });
  }
}

async function saveIfReadable(tab, row) {
  // By its turn, the tab may have been closed, or may show a page that the user never asked to save.
  const now = await chrome.tabs.get(tab.id).catch(() => null);
  if (now?.url !== tab.url || isAsleep(now)) return false;
  try {
    await savePage(tab, ({ isConfirmed, isNew, note, warning }) => {
      if (isConfirmed) change(row, { result: isNew ? "saved" : "known" });
      else change(row, { result: RESULTS[note?.status] ?? row.result, message: warning ?? row.message });
    });
    return true;
  } catch (error) {
    if (error.code === "unreadable") return false;
    throw error;
  }
}

/** kbtray fetches the link in its own time, so that a slow site does not hold up the other tabs. */
async function saveAsLink(tab, row) {
  const { is_new, note } = await ask("save_link", { url: tab.url });
  change(row, { result: !is_new && note?.status === "ok" ? "known" : "link" });
}

function change(part, changes) {
  Object.assign(part, changes);
  const left = run.rows.filter((row) => ["waiting", "working"].includes(row.result)).length;
  announce(outcomeOfAllTabs(run), run.isOver || left === 0 ? undefined : String(left));
  allTabsEvents.dispatchEvent(new Event("change"));
}
