// This module follows one save in one tab, and makes the user's changes to its note.

import { isSamePage } from "../common/addresses.js";
import { asText, outcomeOf } from "../common/outcomes.js";
import { describe } from "../common/problem.js";
import { announce, showOutcome } from "./badge.js";
import { ask } from "./host.js";
import { showHighlights } from "./painting.js";
import { highlight, saveLink, savePage, savePicture, saveSelection } from "./saving.js";

const SAVERS = { page: savePage, link: saveLink, picture: savePicture, selection: saveSelection, highlight };

const latest = new Map(); // each tab's latest activity, until the tab is closed or moves on
let lastNumber = 0;

/** This sends a `change` event, with the activity as its detail, whenever one starts or changes. */
export const activityEvents = new EventTarget();

export function activityOf(tabId) {
  return latest.get(tabId);
}

/** Forget a tab's activity, unless the tab still shows its page. The save itself goes on. */
export function forgetActivity(tabId, url) {
  if (!url || !isSamePage(latest.get(tabId)?.state.url, url)) latest.delete(tabId);
}

/** An Activity starts a save when it is made. Its `state` is plain data, and is all that the popup shows. */
export class Activity {
  wasSeen = false; // whether a popup has shown it
  isWatched = false; // whether a popup is showing it now
  #tab;
  #detail;
  #answered = Promise.withResolvers();
  #edits = this.#answered.promise;
  #wasEdited = false;

  /** `detail` is the last argument of the kind's function in saving.js. */
  constructor(kind, tab, detail) {
    this.#tab = tab;
    this.#detail = detail;
    lastNumber += 1;
    this.state = {
      number: lastNumber,
      kind,
      startedAt: Math.floor(Date.now() / 1000), // A note has its time in whole seconds.
      url: tab.url,
      title: kind === "link" ? detail : tab.title,
      isConfirmed: false, // The host has the capture on disk.
      isOver: false,
      isNew: true,
      note: null,
      highlight: null,
      warning: "", // why the note did not get this text
      problem: null,
      pictureCount: 0,
      picturesRead: 0,
      lacksPictures: false, // The browser would not let the extension read some.
      lacksFrames: false,
      absorbed: [], // the earlier highlights that this one has overlapped, and so taken in
      takenBack: "", // the name of the text that says what the user has taken back
    };
    latest.set(tab.id, this);
    this.#run();
  }

  /** This promise is fulfilled when the save is confirmed or has failed. */
  get answered() {
    return this.#answered.promise;
  }

  get tabId() {
    return this.#tab.id;
  }

  retry() {
    return new Activity(this.state.kind, this.#tab, this.#detail);
  }

  annotate(fields) {
    return this.#edit(async (note) => ({ note: await ask("annotate", { ...fields, note }) }));
  }

  comment(comment) {
    return this.#edit(async (note) => {
      // A selection whose page could not be saved has a note of its own, and no highlight.
      if (!this.state.highlight) return { note: await ask("annotate", { note, remark: comment }) };
      const { text, before } = this.state.highlight;
      const saved = await ask("set_comment", { note, text, before, comment });
      return { note: saved.note, highlight: saved.highlight };
    });
  }

  removeHighlight() {
    return this.#edit(async (note) => {
      const { text, before } = this.state.highlight;
      let changed = await ask("remove_highlight", { note, text, before });
      for (const earlier of this.state.absorbed) {
        changed = (await ask("highlight", { ...earlier, url: this.state.url, has_sent_page: true })).note;
      }
      return { note: changed, highlight: null, takenBack: "highlightRemoved" };
    });
  }

  undo() {
    return this.#edit(async (note) => {
      const restored = await ask("undo", { note });
      return { note: restored, highlight: null, takenBack: restored ? "textRestored" : "undone" };
    });
  }

  async #run() {
    const saving = SAVERS[this.state.kind](this.#tab, (changes) => this.#report(changes), this.#detail);
    this.#update({});
    try {
      await saving;
      this.#update({ isOver: true });
    } catch (error) {
      this.#update({ isOver: true, problem: describe(error) });
    }
    const outcome = outcomeOf(this.state);
    const hasNoBadge = latest.get(this.tabId) !== this;
    if (outcome.tone === "error" && hasNoBadge && !this.isWatched) {
      announce({ ...outcome, headline: asText({ headline: this.state.title, detail: outcome.headline }) });
    }
  }

  #report(changes) {
    // The host answers in any order, so the note as an edit has left it may be newer than this one.
    const isStale = this.#wasEdited && changes.note;
    if (this.state.takenBack) return;
    this.#update(isStale ? { ...changes, note: { ...this.state.note, id: changes.note.id } } : changes);
    if (isStale) this.annotate({}).catch(() => this.#update({ note: changes.note }));
  }

  /** Make one change after another, and none before the save is confirmed. `change` is given the note's id. */
  #edit(change) {
    const edit = this.#edits.then(async () => {
      if (!this.state.note) throw new Error(outcomeOf(this.state).detail || outcomeOf(this.state).headline);
      this.#wasEdited = true;
      this.#update(await change(this.state.note.id));
    });
    this.#edits = edit.catch(() => {});
    return edit;
  }

  #update(changes) {
    Object.assign(this.state, changes);
    const { kind, note, isConfirmed, isOver } = this.state;
    if (isConfirmed || isOver) this.#answered.resolve();
    if (latest.get(this.tabId) === this) {
      if (!("picturesRead" in changes)) showOutcome(this.tabId, outcomeOf(this.state));
      const isOfThePage = kind === "page" || kind === "highlight" || this.state.highlight || this.state.takenBack;
      if ("note" in changes && isOfThePage) showHighlights(this.tabId, note);
    }
    activityEvents.dispatchEvent(new CustomEvent("change", { detail: this }));
  }
}
