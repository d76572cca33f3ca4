// This module is the field of tags: a chip for each, and completions for what is being typed.

import { latestOnly } from "../common/latest.js";
import { tr } from "../common/words.js";
import { attempt, byId, chooseOption, element, onKey } from "./elements.js";
import { call } from "./worker_link.js";

const SEPARATORS = /[,，、;；]/;
const MOST_COMPLETIONS = 5;

const field = byId("tag");
const list = byId("completions");
const unconfirmed = new Set(); // These have chips already, though the note does not have them yet.
let noteTags = [];
let completions = [];
let chosen = -1;

export function showTags(tags) {
  noteTags = tags;
  const wanted = shownTags();
  const chips = byId("chips");
  // Chips that are made again lose the focus, and a click that has begun on one.
  if (wanted.join() !== [...chips.children].map((each) => each.textContent).join()) {
    chips.replaceChildren(...wanted.map(chip));
  }
}

function shownTags() {
  return [...new Set([...noteTags, ...unconfirmed])];
}

function chip(tag) {
  const button = element("button", { type: "button", ariaLabel: tr("removeTag", tag), onclick: () => remove(tag) });
  return element("span", { className: "chip" }, element("span", {}, tag), button);
}

function tagsIn(text) {
  return text
    .split(SEPARATORS)
    .map((tag) => tag.trim())
    .filter(Boolean);
}

function setTyped(text) {
  field.value = text;
  call("draft", { draft: { tags: tagsIn(text) } });
}

async function add(text) {
  const tags = tagsIn(text);
  setTyped("");
  showCompletions([]);
  for (const tag of tags) unconfirmed.add(tag);
  showTags(noteTags);
  const isKept = await attempt(call("keep", { words: { tags } }));
  for (const tag of tags) unconfirmed.delete(tag);
  showTags(noteTags);
  if (!isKept) setTyped([...tags, field.value].join(", "));
}

function remove(tag) {
  field.focus();
  attempt(call("annotate", { fields: { untags: [tag] } }));
}

function showCompletions(tags) {
  completions = tags.filter((tag) => !noteTags.includes(tag)).slice(0, MOST_COMPLETIONS);
  list.replaceChildren(...completions.map((tag) => element("div", { role: "option", onclick: () => add(tag) }, tag)));
  list.hidden = completions.length === 0;
  field.ariaExpanded = !list.hidden;
  choose(-1);
}

function choose(number) {
  chosen = number;
  chooseOption(field, list, chosen);
}

const complete = latestOnly(async (typed) => {
  const tags = await call("completeTag", { typed }).catch(() => []);
  if (field.value === typed && document.activeElement === field) showCompletions(tags);
});

function takeInput(event) {
  call("draft", { draft: { tags: tagsIn(field.value) } });
  if (event.isComposing) return;
  choose(-1);
  if (SEPARATORS.test(field.value)) add(field.value);
  else if (field.value) complete(field.value);
  else showCompletions([]);
}

function takeKey(event) {
  const { key } = event;
  if (key === "Enter") add(completions[chosen] ?? field.value);
  else if (key === "Tab" && !event.shiftKey && !event.ctrlKey && !list.hidden) add(completions[Math.max(chosen, 0)]);
  else if (key === "ArrowDown" && list.hidden) complete(field.value);
  else if (key === "ArrowDown") choose(Math.min(chosen + 1, completions.length - 1));
  else if (key === "ArrowUp") choose(Math.max(chosen - 1, -1));
  else if (key === "Escape" && !list.hidden) showCompletions([]);
  // Holding Backspace to empty the field must not go on to remove the note's tags.
  else if (key === "Backspace" && !field.value && !event.repeat && shownTags().length > 0) remove(shownTags().at(-1));
  else return;
  event.preventDefault();
}

export function clearTyped() {
  setTyped("");
}

field.addEventListener("input", takeInput);
field.addEventListener("compositionend", takeInput);
field.addEventListener("blur", () => showCompletions([]));
onKey(field, takeKey);
list.addEventListener("mousedown", (event) => event.preventDefault()); // The field keeps the focus.
byId("tag-box").addEventListener("click", () => field.focus());
