// This module is the view that confirms a save, and lets the user change its note.

import { isWebAddress, siteOf } from "../common/addresses.js";
import { hasChangedNote, outcomeOf } from "../common/outcomes.js";
import { tr } from "../common/words.js";
import { attempt, byId, focus, showOutcome, showText } from "./elements.js";
import { showOffers } from "./offers.js";
import { clearTyped, showTags } from "./tags.js";
import { call } from "./worker_link.js";
import { clearWriting, showWriting } from "./writing.js";

let shown = null;

/** Show the state of an Activity. */
export function showResult(state) {
  const isAnother = state.number !== shown?.number;
  // The worker has put what was typed into the earlier save's note.
  if (isAnother && shown?.isConfirmed) {
    clearTyped();
    clearWriting();
  }
  shown = state;
  const { note, highlight, isConfirmed, problem } = state;
  showOutcome("result", outcomeOf(state));
  showPage(state);
  showText(byId("passage"), highlight?.text);
  // The fields are there from the start, so that the user need not wait for the host before typing.
  byId("fields").hidden = isConfirmed ? !note : Boolean(problem);
  showTags(note?.tags ?? []);
  showWriting(state);
  showPrivacy(note);
  showButtons(state);
  showOffers(state);
}

export function focusResult() {
  focus(byId(byId("comment").hidden ? "tag" : "comment"));
}

function showPage({ kind, url, title, note, isOver, pictureCount, picturesRead }) {
  const isSending = pictureCount > 0 && !isOver;
  const pending = note && !isOver ? tr(kind === "link" ? "fetching" : "makingNote") : "";
  const progress = isSending ? tr("savingPictures", picturesRead, pictureCount) : pending;
  showText(byId("title"), note && note.status !== "pending" ? note.title : title);
  showText(byId("about"), [note?.site || siteOf(kind === "link" ? title : url), progress].filter(Boolean).join(" · "));
  Object.assign(byId("pictures"), { hidden: !isSending, max: pictureCount || 1, value: picturesRead });
  byId("page").hidden = !note && !isWebAddress(url);
}

function showPrivacy(note) {
  const isPrivate = note?.is_private ?? true;
  Object.assign(byId("private"), { checked: isPrivate, disabled: !note });
  byId("privacy").textContent = tr(isPrivate ? "privateDetail" : "publicDetail");
  byId("remember-row").hidden = !note?.site || (isPrivate && !note.is_public_site);
  byId("remember").checked = Boolean(note?.is_public_site);
  byId("remember-text").textContent = tr("rememberForSite", note?.site);
}

function showButtons(state) {
  const { kind, url, note, highlight, isConfirmed, problem, takenBack } = state;
  const failure = isConfirmed ? undefined : problem?.code;
  const hasLink = kind === "page" && isWebAddress(url) && ["unreadable", "too-large"].includes(failure);
  Object.assign(byId("open"), { hidden: byId("fields").hidden, disabled: !note });
  byId("save-link").hidden = !hasLink;
  byId("retry").hidden = !failure || ["unreadable", "too-large", "nothing-selected"].includes(failure);
  byId("remove-highlight").hidden = !highlight;
  byId("undo").hidden = !hasChangedNote(state) || Boolean(highlight) || Boolean(takenBack);
}

async function annotate(fields) {
  if (!(await attempt(call("annotate", { fields })))) showPrivacy(shown.note);
}

byId("private").onchange = (event) => annotate({ private: event.target.checked });
byId("remember").onchange = (event) => annotate({ is_public_site: event.target.checked });
byId("save-link").onclick = () => attempt(call("saveLink"));
byId("retry").onclick = () => attempt(call("retry"));
byId("remove-highlight").onclick = () => attempt(call("removeHighlight"));
byId("undo").onclick = () => attempt(call("undo"));
byId("open").onclick = async () => {
  if (await attempt(call("open", { note: shown.note.id }))) window.close();
};
