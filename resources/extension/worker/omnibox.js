// This module searches the vault from the address bar, after the word `kb`.

import { siteOf } from "../common/addresses.js";
import { splitAtWords } from "../common/emphasis.js";
import { latestOnly } from "../common/latest.js";
import { tr } from "../common/words.js";
import { ask } from "./host.js";
import { openSearch } from "./opening.js";

const MOST_SUGGESTIONS = 6;
const takesXml = !chrome.runtime.getURL("").startsWith("moz-extension:");
let suggestedPaths = new Set();

export function answerAddressBar() {
  chrome.omnibox.setDefaultSuggestion({ description: tr("searchNotes") });
  chrome.omnibox.onInputChanged.addListener(latestOnly(suggestNotes));
  chrome.omnibox.onInputEntered.addListener(enter);
}

async function suggestNotes(query, suggest) {
  // If the host refuses, Enter opens the popup, which says what to do.
  const found = await ask("search", { query, limit: MOST_SUGGESTIONS }).catch(() => ({ hits: [] }));
  const { hits, words, searched_instead: instead } = found;
  suggestedPaths = new Set(hits.map((hit) => hit.path));
  suggest(hits.map((hit) => ({ content: hit.path, description: descriptionOf(hit, words, instead) })));
}

function descriptionOf(hit, words, instead) {
  const title = hit.title || hit.path;
  const caveat = hit.is_guess ? tr("onlyNear") : instead && tr("searchedInstead", instead);
  const rest = [caveat, siteOf(hit.source), hit.snippet].filter(Boolean).join(" · ");
  return takesXml ? `${asXml(title, words)} <dim>${asXml(rest, words)}</dim>` : `${title} — ${rest}`;
}

function asXml(line, words) {
  // XML has no way to write most control characters.
  return splitAtWords(line.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " "), words)
    .map(({ text, isMatch }) => {
      const escaped = text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
      return isMatch ? `<match>${escaped}</match>` : escaped;
    })
    .join("");
}

/** Open the chosen note in the library. With none chosen, show all that the typed words find. */
async function enter(text) {
  if (suggestedPaths.has(text)) await ask("open", { path: text }).catch(() => openSearch());
  else await openSearch(text);
}
