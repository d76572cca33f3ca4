// This module puts the state of a save into words, for the popup and for the toolbar button's title.

import { dayOf, tr } from "./words.js";

const ADVICE = { "no-host": "noHostAdvice", "host-stopped": "hostStoppedAdvice" };
const COMMANDS = { "no-host": "kbtray extension install", "host-stopped": "kbtray doctor" };
const HEADLINES = {
  "no-host": "notConnected",
  "host-stopped": "notAnswering",
  "switched-off": "switchedOff",
  unreadable: "unreadable",
  "nothing-selected": "nothingSelected",
};
const SAVED = { page: "saved", link: "linkSaved", picture: "pictureSaved" };

/** Return `{tone, headline, detail, command}` for a problem. The command is one that the user should run. */
export function outcomeOfProblem({ code, message }, headline = tr("notSaved")) {
  return {
    tone: code === "nothing-selected" ? "neutral" : "error",
    headline: code in HEADLINES ? tr(HEADLINES[code]) : headline,
    detail: code in ADVICE ? tr(ADVICE[code]) : message,
    command: COMMANDS[code],
  };
}

/** Tell whether an Activity has made its note or given it another text, which is all that its Undo may take back. */
export function hasChangedNote({ note, startedAt }) {
  return note?.undoable_at >= startedAt;
}

/** Return the same for the state of an Activity. The tone is working, success, warning, error or neutral. */
export function outcomeOf(state) {
  const { kind, note, problem, warning } = state;
  if (state.takenBack) return { tone: "neutral", headline: tr(state.takenBack), detail: "" };
  if (problem && !state.isConfirmed) return outcomeOfProblem(problem);
  if (!state.isConfirmed) return { tone: "working", headline: tr("saving"), detail: "" };
  if (!note) return { tone: "warning", headline: tr("held"), detail: warning || tr("heldDetail") };
  if (problem) return { tone: "warning", headline: tr("unfinished"), detail: tr("unfinishedDetail", problem.message) };
  if (state.highlight) return { tone: "success", headline: tr("highlighted"), detail: "" };
  if (state.isOver && ["failed", "pending"].includes(note.status)) {
    return { tone: "warning", headline: tr("savedWithoutText"), detail: warning || note.error };
  }
  if (state.isOver && note.status === "review") {
    return { tone: "warning", headline: tr("shortPage"), detail: warning || tr("shortPageDetail") };
  }
  const tone = warning ? "warning" : "success";
  if (state.isNew) return { tone, headline: tr(SAVED[kind] ?? "selectionSaved"), detail: warning };
  const headline = tr(hasChangedNote(state) ? "updated" : "alreadySaved");
  return { tone, headline, detail: warning || tr("firstSavedOn", dayOf(note.collected_at)) };
}

/** Return the same for the state of saving all tabs. */
export function outcomeOfAllTabs({ rows, problem, isOver }) {
  const count = (result) => rows.filter((row) => row.result === result).length;
  const confirmed = count("saved") + count("known") + count("short") + count("link");
  const parts = {
    tabsKnown: count("known"),
    tabsShort: count("short"),
    tabsAsLinks: count("link"),
    tabsFailed: count("failed"),
  };
  const detail = Object.entries(parts)
    .filter(([, number]) => number > 0)
    .map(([name, number]) => tr(name, number))
    .join(" · ");
  if (problem) return outcomeOfProblem(problem);
  if (rows.length === 0) return { tone: "neutral", headline: tr("noWebTabs"), detail: "" };
  if (!isOver) return { tone: "working", headline: tr("savingTabs", confirmed, rows.length), detail };
  const tone = count("saved") + count("known") === rows.length ? "success" : "warning";
  return { tone, headline: tr("savedTabs", confirmed, rows.length), detail };
}

/** Return an outcome as plain lines. */
export function asText({ headline, detail, command }) {
  return [headline, detail, command].filter(Boolean).join("\n");
}
