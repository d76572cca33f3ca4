// This module is the view that searches the vault.

import { isWebAddress, siteOf } from "../common/addresses.js";
import { splitAtWords } from "../common/emphasis.js";
import { latestOnly } from "../common/latest.js";
import { outcomeOfProblem } from "../common/outcomes.js";
import { dayOf, tr } from "../common/words.js";
import { attempt, byId, chooseOption, element, onKey, showOutcome, showText } from "./elements.js";
import { call } from "./worker_link.js";

const field = byId("query");
const list = byId("hits");
let hits = [];
let chosen = 0;
let answeredQuery = null;
let whenAnswered = null; // what Enter asked for while the hits were still those of an earlier query

/** Search for what is in the field. */
export function search() {
  whenAnswered = null;
  if (hits.length === 0) showText(byId("no-hits"), tr("searching"));
  searchFor(field.value);
}

const searchFor = latestOnly(async (query) => {
  try {
    const found = await call("search", { query });
    hits = found.hits;
    list.replaceChildren(...hits.map((hit) => row(hit, found.words)));
    markGuesses();
    showText(byId("understood"), howUnderstood(found));
    byId("search").querySelector(".outcome").hidden = true;
    showText(byId("no-hits"), hits.length > 0 ? "" : tr(query.trim() ? "noHits" : "typeToSearch"));
  } catch (problem) {
    hits = [];
    list.replaceChildren();
    showText(byId("understood"), "");
    showText(byId("no-hits"), "");
    showOutcome("search", outcomeOfProblem(problem, tr("searchFailed")));
  }
  answeredQuery = query;
  choose(0);
  if (query === field.value && hits.length > 0) whenAnswered?.(hits[0]);
});

/** Return the line that says how the query was read, if that differs from its plain words. */
function howUnderstood({ searched_instead: instead, filters }) {
  const parts = [instead && tr("searchedInstead", instead), filters.length > 0 && tr("filteredBy", filters.join(", "))];
  return parts.filter(Boolean).join(" · ");
}

/** Put a divider above the guesses. It is part of their first row, since each child of the list can be chosen. */
function markGuesses() {
  const first = hits.findIndex((hit) => hit.is_guess);
  const divider = element("p", { className: "hint divider" }, tr(first === 0 ? "nearestNotes" : "otherNearNotes"));
  list.children[first]?.prepend(divider);
}

function row(hit, words) {
  const about = element("p", { className: "hint" }, dayOf(hit.time));
  if (hit.is_short_page) about.append(` · ${tr("shortPageHit")}`);
  if (isWebAddress(hit.source)) {
    const source = element("button", { type: "button", className: "link", tabIndex: -1 }, `${siteOf(hit.source)} ↗`);
    source.title = tr("openSource");
    source.onclick = (event) => {
      event.stopPropagation();
      openSource(hit);
    };
    about.prepend(source);
  }
  const title = element("h2", {}, ...emphasised(hit.title, words));
  const snippet = element("p", { className: "snippet" }, ...emphasised(hit.snippet, words));
  return element("div", { role: "option", onclick: () => openNote(hit) }, title, snippet, about);
}

function emphasised(line, words) {
  return splitAtWords(line, words).map(({ text, isMatch }) => (isMatch ? element("mark", {}, text) : text));
}

function choose(number) {
  chosen = Math.max(0, Math.min(number, hits.length - 1));
  chooseOption(field, list, chosen);
}

async function openNote(hit) {
  if (await attempt(call("open", { path: hit.path }))) window.close();
}

async function openSource(hit) {
  if (!isWebAddress(hit.source)) showText(byId("complaint"), tr("noSource"));
  else if (await attempt(chrome.tabs.create({ url: hit.source }))) window.close();
}

onKey(field, (event) => {
  if (byId("search").hidden) return;
  const open = event.shiftKey || event.ctrlKey || event.metaKey ? openSource : openNote;
  if (event.key === "ArrowDown") choose(chosen + 1);
  else if (event.key === "ArrowUp") choose(chosen - 1);
  else if (event.key !== "Enter") return;
  else if (answeredQuery !== field.value) whenAnswered = open;
  else if (hits.length > 0) open(hits[chosen]);
  event.preventDefault();
});
