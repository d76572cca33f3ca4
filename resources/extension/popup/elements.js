// This module has what the popup's parts share. Text always goes in as text, and never as markup.

import { tr } from "../common/words.js";

const COMPOSING_KEY_CODE = 229;

export function byId(id) {
  return document.getElementById(id);
}

/** Make an element. A child that is a string becomes a text node. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Set an element's text, and hide it if there is none. */
export function showText(target, text) {
  // Setting the same text again would lose the user's selection, and have a screen reader repeat it.
  if (target.textContent !== (text ?? "")) target.textContent = text ?? "";
  target.hidden = !text;
}

/** Give an element the keyboard. */
export function focus(target) {
  target.focus();
  // WORKAROUND: Firefox ignores that while the popup is still opening.
  window.onfocus = () => document.activeElement === document.body && target.focus();
}

/** Show one of the `main` elements, with the footer that goes with it. */
export function showView(id) {
  for (const view of document.querySelectorAll("main")) view.hidden = view.id !== id;
  byId("search-help").hidden = id !== "search";
  byId("save-all").hidden = id !== "result";
  byId("query").ariaExpanded = id === "search";
}

/** Show what common/outcomes.js has put into words, at the top of a view. */
export function showOutcome(viewId, { tone, headline, detail, command }) {
  const box = byId(viewId).querySelector(".outcome");
  if (!box.hasChildNodes()) box.append(byId("outcome").content.cloneNode(true));
  box.dataset.tone = tone;
  box.hidden = false;
  showText(box.querySelector("h1"), headline);
  showText(box.querySelector(".detail"), detail);
  showText(box.querySelector("code"), command);
  box.querySelector(".command").hidden = !command;
  const copy = box.querySelector("button");
  copy.textContent = tr("copy");
  copy.onclick = async () => {
    await navigator.clipboard.writeText(command);
    copy.textContent = tr("copied");
  };
}

/** Wait for something that the user asked for, and show its failure if it fails. Return whether it succeeded. */
export async function attempt(work) {
  showText(byId("complaint"), "");
  try {
    await work;
    return true;
  } catch (error) {
    showText(byId("complaint"), error.message);
    return false;
  }
}

/** Call a handler for each key but those that belong to an input method, such as the Enter that ends pinyin. */
export function onKey(field, handle) {
  field.addEventListener("keydown", (event) => {
    if (!event.isComposing && event.keyCode !== COMPOSING_KEY_CODE) handle(event);
  });
}

/** Mark one option of a field's list as chosen, or none for -1. */
export function chooseOption(field, list, number) {
  for (const [each, option] of [...list.children].entries()) {
    option.id = `${list.id}-${each}`;
    option.ariaSelected = each === number;
  }
  field.setAttribute("aria-activedescendant", list.children[number]?.id ?? "");
  list.children[number]?.scrollIntoView({ block: "nearest" });
}
