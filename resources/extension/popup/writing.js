// This module has the fields for a remark and for a highlight's comment.
// The worker hears of every change, and saves what is left in them when the popup closes.

import { attempt, byId, onKey, showText } from "./elements.js";
import { call } from "./worker_link.js";

const remark = byId("remark");
const comment = byId("comment");
let keptComment = "";

export function showWriting({ kind, note, highlight, isConfirmed }) {
  const isForHighlight = Boolean(highlight) || (kind === "highlight" && !isConfirmed);
  comment.hidden = !isForHighlight;
  remark.hidden = isForHighlight;
  showText(byId("kept-remark"), isForHighlight ? "" : note?.remark);
  if (comment.value === keptComment) comment.value = highlight?.comment ?? "";
  keptComment = highlight?.comment ?? "";
}

export function clearWriting() {
  remark.value = comment.value = keptComment = "";
}

function sendDraft() {
  const changedComment = comment.value === keptComment ? null : comment.value.trim();
  call("draft", { draft: { remark: remark.value.trim(), comment: changedComment } });
}

async function keepRemark() {
  const text = remark.value.trim();
  remark.value = "";
  sendDraft();
  if (await attempt(call("keep", { words: { remark: text } }))) return;
  remark.value = `${text}\n${remark.value}`;
  sendDraft();
}

async function keepComment() {
  if (await attempt(call("keep", { words: { comment: comment.value.trim() } }))) window.close();
}

for (const [field, keep] of [
  [remark, keepRemark],
  [comment, keepComment],
]) {
  field.addEventListener("input", sendDraft);
  onKey(field, (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    keep();
  });
}
