// This module starts the popup, and chooses which of its views is shown.
// The address ends in #result, #all-tabs or #search=WORDS. With none of them the button was clicked, which saves.

import { outcomeOf } from "../common/outcomes.js";
import { tr } from "../common/words.js";
import { showAllTabs, showReason } from "./all_tabs.js";
import { byId, focus, showText, showView } from "./elements.js";
import { focusResult, showResult } from "./result.js";
import { search } from "./search.js";
import { call, onNews } from "./worker_link.js";

const LINGERING_MILLISECONDS = 5000;
const MODIFIERS = ["Alt", "Shift", "Control", "Meta"];

const [view, words = ""] = (location.hash.slice(1) || "save").split("=");
const query = byId("query");
let viewBehindSearch = null;
let activityNumber = null;
let hasShownAllTabs = false;
let isTouched = false;
let closingTimer;

function translate() {
  document.documentElement.lang = tr("language");
  for (const each of document.querySelectorAll("[data-text]")) each.textContent = tr(each.dataset.text);
  for (const each of document.querySelectorAll("[data-label]")) {
    each.placeholder = each.ariaLabel = tr(each.dataset.label);
  }
}

function turnTo(id) {
  viewBehindSearch = id;
  showView(id);
}

function startSearch() {
  keepOpen();
  showView("search");
  focus(query);
  search();
}

function keepOpen() {
  isTouched = true;
  clearTimeout(closingTimer);
}

onNews("activity", (state) => {
  showResult(state);
  if (state.number !== activityNumber) {
    activityNumber = state.number;
    turnTo("result");
    focusResult();
  }
  clearTimeout(closingTimer);
  if (!isTouched && state.isOver && outcomeOf(state).tone === "success") {
    closingTimer = setTimeout(() => window.close(), LINGERING_MILLISECONDS);
  }
});
onNews("allTabs", (run) => {
  showAllTabs(run);
  if (!hasShownAllTabs) turnTo("all-tabs");
  hasShownAllTabs = true;
  keepOpen();
});
onNews("announcement", (text) => {
  showText(byId("announcement"), text);
  if (text) keepOpen();
});
onNews("wantsSearch", startSearch);

for (const type of ["pointerdown", "pointermove", "input", "wheel"]) addEventListener(type, keepOpen);
addEventListener("keydown", (event) => {
  if (!MODIFIERS.includes(event.key) && !event.altKey) keepOpen();
});
query.addEventListener("input", (event) => {
  if (event.isComposing) return;
  if (query.value || !viewBehindSearch) startSearch();
  else showView(viewBehindSearch);
});
query.addEventListener("compositionend", startSearch);

translate();
if (view === "search") {
  query.value = decodeURIComponent(words);
  startSearch();
}
const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
await call("start", { view, tab });
if (view === "all-tabs" && !viewBehindSearch) showReason();
// The user has turned to another tab while the popup was opening.
if (view === "result" && !viewBehindSearch) window.close();
const commands = await chrome.commands.getAll();
showText(byId("search-keys"), view === "search" ? "" : commands.find(({ name }) => name === "search").shortcut);
