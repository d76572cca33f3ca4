// This module keeps fast typing from piling up requests.

/** Wrap an async function so that one call runs at a time, and only the latest of those that wait runs next. */
export function latestOnly(run) {
  let isRunning = false;
  let next = null;
  return async (...values) => {
    next = values;
    if (isRunning) return;
    isRunning = true;
    try {
      while (next) {
        const current = next;
        next = null;
        await run(...current);
      }
    } finally {
      isRunning = false;
    }
  };
}
