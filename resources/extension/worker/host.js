// This module asks kbtray's host for things. kbtray/extension/messages.py defines the requests and their answers.

import { LARGEST_FILE, LARGEST_PAGE, MEGABYTE } from "../common/limits.js";
import { Problem } from "../common/problem.js";
import { tr } from "../common/words.js";

const HOST_NAME = "local.kbtray";
const SILENT_MILLISECONDS = 120_000; // A host that is still at work by then finishes its saves alone.
// These are Chromium's and Firefox's words for a host that is not registered for this extension.
const NOT_REGISTERED = /not found|forbidden|no such native application/i;

const waiting = new Map(); // the requests that have no answer yet, by id
let port = null;
let lastId = 0;
let silenceTimer;

/** Send a request, starting the host if need be, and return its result. A refusal is thrown as a Problem. */
export function ask(type, fields = {}) {
  return new Promise((resolve, reject) => {
    checkSize(fields);
    port ??= connect();
    lastId += 1;
    port.postMessage({ ...wellFormed(fields), id: lastId, type });
    if (waiting.size === 0) restartTimer();
    waiting.set(lastId, { resolve, reject });
  });
}

/** Send a request whose answer does not matter, through a host of its own that ends at once. */
export function tell(type) {
  chrome.runtime.sendNativeMessage(HOST_NAME, { id: 0, type }).catch(() => {});
}

function checkSize({ html = "", file = "", data = "" }) {
  // A character of a string takes at most three bytes, so most pages need not be measured.
  if (html.length * 3 > LARGEST_PAGE && new Blob([html]).size > LARGEST_PAGE) {
    throw new Problem("too-large", tr("tooLarge", LARGEST_PAGE / MEGABYTE));
  }
  if (((file.length + data.length) * 3) / 4 > LARGEST_FILE) {
    throw new Problem("too-large", tr("tooLarge", LARGEST_FILE / MEGABYTE));
  }
}

/** A page's text may hold half of a surrogate pair, which UTF-8 cannot carry. */
function wellFormed(value) {
  if (typeof value === "string") return value.toWellFormed();
  if (Array.isArray(value)) return value.map(wellFormed);
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, wellFormed(each)]));
}

function connect() {
  const opened = chrome.runtime.connectNative(HOST_NAME);
  opened.onMessage.addListener(receive);
  opened.onDisconnect.addListener(() => {
    const cause = (opened.error ?? chrome.runtime.lastError)?.message ?? "";
    forgetPort(NOT_REGISTERED.test(cause));
  });
  return opened;
}

function receive({ id, result, error }) {
  const problem = error && new Problem(error.code, error.message);
  if (id === null) {
    // The host could not read a request, and there is no telling which one it was.
    failAll(problem);
  } else if (problem) {
    waiting.get(id)?.reject(problem);
  } else {
    waiting.get(id)?.resolve(result);
  }
  waiting.delete(id);
  restartTimer();
}

function failAll(problem) {
  for (const request of waiting.values()) request.reject(problem);
  waiting.clear();
}

/** End a host that stays silent, because it has nothing to do or because it hangs. */
function restartTimer() {
  clearTimeout(silenceTimer);
  silenceTimer = setTimeout(() => {
    port.disconnect();
    forgetPort(false);
  }, SILENT_MILLISECONDS);
}

function forgetPort(isMissing) {
  port = null;
  clearTimeout(silenceTimer);
  failAll(isMissing ? new Problem("no-host", tr("noHost")) : new Problem("host-stopped", tr("hostStopped")));
}
