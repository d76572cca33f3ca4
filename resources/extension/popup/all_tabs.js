// This module is the view for saving all tabs: the reason for its permission, its progress and its summary.

import { ALL_SITES } from "../common/addresses.js";
import { outcomeOfAllTabs } from "../common/outcomes.js";
import { tr } from "../common/words.js";
import { attempt, byId, element, focus, showOutcome, showText, showView } from "./elements.js";
import { call } from "./worker_link.js";

const TONES = {
  working: "working",
  saved: "success",
  known: "success",
  short: "warning",
  link: "warning",
  failed: "error",
};
const REMARKS = { known: "alreadySaved", short: "shortPage", link: "savedAsLink" };

export function showAllTabs(run) {
  const { rows, isOver, isStopped } = run;
  const done = rows.filter((row) => !["waiting", "working"].includes(row.result)).length;
  const list = byId("tab-rows");
  showOutcome("all-tabs", outcomeOfAllTabs(run));
  Object.assign(byId("tabs-progress"), { hidden: isOver, max: rows.length || 1, value: done });
  // Rows are changed in place, so that the list stays where the user has scrolled it.
  if (list.children.length !== rows.length) list.replaceChildren(...rows.map(emptyRow));
  for (const [number, row] of rows.entries()) fillRow(list.children[number], row);
  list.hidden = rows.length === 0;
  byId("allow-all-tabs").hidden = true;
  Object.assign(byId("stop"), { hidden: isOver, disabled: isStopped });
}

function emptyRow() {
  return element("li", {}, element("span", { className: "sign" }), element("p"), element("p", { className: "hint" }));
}

function fillRow(item, { title, result, message }) {
  item.dataset.tone = TONES[result] ?? "waiting";
  showText(item.children[1], title);
  showText(item.children[2], [result in REMARKS && tr(REMARKS[result]), message].filter(Boolean).join(" · "));
}

export function showReason() {
  showOutcome("all-tabs", { tone: "neutral", headline: tr("saveAllTabs"), detail: tr("allTabsReason") });
  showView("all-tabs");
  focus(byId("allow-all-tabs"));
}

byId("save-all").onclick = async () => {
  if (await chrome.permissions.contains(ALL_SITES)) await attempt(call("saveAllTabs"));
  else showReason();
};
byId("allow-all-tabs").onclick = async () => {
  // The worker is told first, since the browser's question may close the popup.
  call("saveAllTabs");
  if (!(await chrome.permissions.request(ALL_SITES))) call("cancelAllTabs");
};
byId("stop").onclick = () => {
  byId("stop").disabled = true;
  call("stopAllTabs");
};
