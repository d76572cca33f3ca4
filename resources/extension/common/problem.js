// This module defines the failures that the user is told about.

/** A Problem has a message for the user, and a code by which the popup chooses its advice. */
export class Problem extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** Return any error as plain data, which can be sent to the popup. */
export function describe(error) {
  return { code: error instanceof Problem ? error.code : "failed", message: error.message };
}

/** Tell whether every other request would fail in the same way, until the user has set kbtray up. */
export function needsSetup(problem) {
  return ["no-host", "host-stopped", "switched-off"].includes(problem.code);
}
