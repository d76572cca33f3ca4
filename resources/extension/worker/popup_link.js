// This module serves the popup: it sends it what to show, and does what it asks.

import { describe } from "../common/problem.js";
import { tr } from "../common/words.js";
import { Activity, activityEvents, activityOf } from "./activity.js";
import {
  allTabsEvents,
  allTabsState,
  cancelWish,
  forgetAllTabs,
  saveAllTabsOnceAllowed,
  stopAllTabs,
} from "./all_tabs.js";
import { announce, takeAnnouncement } from "./badge.js";
import { ask } from "./host.js";
import { showVisitsSoon } from "./visits.js";

const MOST_HITS = 20;
const links = new Set();

/** Serve a connection if it is from the popup. A script in a site's page has that page's address. */
export function acceptPopup(port) {
  const isOwn = port.sender.id === chrome.runtime.id && port.sender.url?.startsWith(chrome.runtime.getURL("popup/"));
  if (isOwn) links.add(new PopupLink(port));
  else port.disconnect();
}

/** Turn a popup that is open already to the search. Return whether there was one. */
export function searchInOpenPopup() {
  const popups = [...links].filter((link) => !link.isInTab);
  for (const link of popups) link.send({ wantsSearch: true });
  return popups.length > 0;
}

/** A PopupLink is the worker's end of one popup. It holds what has been typed there, and saves that at the end. */
class PopupLink {
  #port;
  #tab;
  #activity;
  #draft = {};
  #closing = new AbortController();
  #followsAllTabs = false;

  #answers = {
    start: (request) => this.#start(request),
    stayAwake: () => {},
    draft: ({ draft }) => Object.assign(this.#draft, draft),
    keep: ({ words }) => this.#keep(words),
    annotate: ({ fields }) => this.#activity.annotate(fields),
    undo: () => this.#takeBack(this.#activity.undo()),
    removeHighlight: () => this.#takeBack(this.#activity.removeHighlight()),
    retry: () => this.#activity.retry(),
    saveLink: () => new Activity("link", this.#tab, this.#tab.url),
    saveAllTabs: () => this.#saveAllTabs(),
    cancelAllTabs: cancelWish,
    stopAllTabs,
  };

  #questions = {
    search: ({ query }) => ask("search", { query, limit: MOST_HITS }),
    completeTag: ({ typed }) => ask("complete_tag", { typed }),
    open: ({ note, path }) => ask("open", { note, path }),
  };

  constructor(port) {
    this.#port = port;
    this.isInTab = Boolean(port.sender.tab);
    port.onMessage.addListener((request) => this.#answer(request));
    port.onDisconnect.addListener(() => this.#close());
  }

  send(message) {
    if (!this.#closing.signal.aborted) this.#port.postMessage(message);
  }

  async #answer({ id, type, ...request }) {
    try {
      await this.#answers[type]?.(request);
      this.send({ id, result: await this.#questions[type]?.(request) });
    } catch (error) {
      this.send({ id, problem: describe(error) });
    }
  }

  async #start({ view, tab }) {
    this.#tab = tab;
    const { signal } = this.#closing;
    activityEvents.addEventListener("change", (event) => this.#showActivity(event.detail), { signal });
    allTabsEvents.addEventListener("change", () => this.#followsAllTabs && this.#showAllTabs(), { signal });
    cancelWish();
    const run = allTabsState();
    const hasRunToShow =
      run && (view === "all-tabs" || (view === "save" && !run.isOver && run.windowId === tab.windowId));
    this.#followsAllTabs = hasRunToShow;
    if (hasRunToShow) this.#showAllTabs();
    else if (view === "save" && !isWorthShowing(activityOf(tab.id))) new Activity("page", tab);
    else if (view === "save" || view === "result") this.#showActivity(activityOf(tab.id));
    else showVisitsSoon();
    if (run && !run.isOver) return; // The announcement is that run's progress.
    const announcement = await takeAnnouncement();
    if (!hasRunToShow) this.send({ announcement });
    forgetAllTabs();
  }

  #showActivity(activity) {
    if (activity?.tabId !== this.#tab.id) return;
    if (activity !== this.#activity) {
      if (activity !== activityOf(this.#tab.id)) return;
      // What was typed for a save that failed stays in the popup, for the next try.
      if (this.#activity?.state.isConfirmed) this.#keepDraft();
      if (this.#activity) this.#activity.isWatched = false;
      this.#activity = Object.assign(activity, { wasSeen: true, isWatched: true });
    }
    this.send({ activity: activity.state });
  }

  #saveAllTabs() {
    this.#followsAllTabs = true;
    return saveAllTabsOnceAllowed(this.#tab.windowId);
  }

  #showAllTabs() {
    this.send({ allTabs: allTabsState() });
  }

  async #takeBack(edit) {
    await edit;
    this.#draft = this.#activity.state.note ? { ...this.#draft, comment: null } : {};
  }

  /** Put typed words into the note. If that fails and the popup has gone, they are announced, and so not lost. */
  async #keep({ tags = [], remark = "", comment = null }, isDraft = false) {
    const activity = this.#activity;
    try {
      await Promise.all([
        (tags.length > 0 || remark) && activity.annotate({ tags, remark }),
        comment !== null && activity.comment(comment),
      ]);
    } catch (error) {
      if (!isDraft && !this.#closing.signal.aborted) throw error;
      const words = [tags.join(", "), remark, comment].filter(Boolean).join("\n");
      announce({ tone: "error", headline: tr("wordsNotSaved", error.message), detail: words });
    }
  }

  #keepDraft() {
    this.#keep(this.#draft, true);
    this.#draft = {};
  }

  async #close() {
    this.#closing.abort();
    links.delete(this);
    if (this.#activity) this.#activity.isWatched = false;
    if (this.#followsAllTabs && allTabsState()?.isOver) {
      forgetAllTabs();
      await takeAnnouncement();
    }
    showVisitsSoon(); // The badge goes back to saying whether the page itself is saved.
    this.#keepDraft();
  }
}

/** Tell whether a click on the button should show this activity, and not save the page again. */
function isWorthShowing(activity) {
  const { kind, isOver, highlight } = activity?.state ?? {};
  return (kind === "page" && !isOver) || (highlight && !activity.wasSeen);
}
