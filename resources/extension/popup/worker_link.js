// This module is the popup's connection to the worker, whose end is worker/popup_link.js.

import { Problem } from "../common/problem.js";

const STAY_AWAKE_MILLISECONDS = 20_000;

const port = chrome.runtime.connect();
const waiting = new Map();
let lastId = 0;

/** Ask the worker for something, and return its result. A failure is thrown as a Problem. */
export function call(type, fields = {}) {
  return new Promise((resolve, reject) => {
    lastId += 1;
    waiting.set(lastId, { resolve, reject });
    port.postMessage({ ...fields, id: lastId, type });
  });
}

/** Call a handler with each message's value of this name. */
export function onNews(name, handle) {
  port.onMessage.addListener((message) => {
    if (name in message) handle(message[name]);
  });
}

port.onMessage.addListener(({ id, result, problem }) => {
  if (problem) waiting.get(id)?.reject(new Problem(problem.code, problem.message));
  else waiting.get(id)?.resolve(result);
  waiting.delete(id);
});
port.onDisconnect.addListener(() => window.close());

// A browser stops a worker that has heard nothing for half a minute, and this one holds what is being typed.
setInterval(() => call("stayAwake"), STAY_AWAKE_MILLISECONDS);
