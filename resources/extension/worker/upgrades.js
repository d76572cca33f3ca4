// This module reloads the extension after kbtray has put a newer one in its folder.
// WORKAROUND: Chromium keeps running the old worker even after a restart, beside the new popup and page scripts.

/** Return the hash that kbtray writes beside its copy of the extension. A copy from a store has none. */
async function fingerprintOnDisk() {
  try {
    return await (await fetch(chrome.runtime.getURL("fingerprint.txt"), { cache: "no-store" })).text();
  } catch {
    return "";
  }
}

async function remember() {
  await chrome.storage.local.set({ fingerprint: await fingerprintOnDisk() });
}

async function reloadIfReplaced() {
  const { fingerprint } = await chrome.storage.local.get("fingerprint");
  if (fingerprint && fingerprint !== (await fingerprintOnDisk())) {
    chrome.runtime.reload();
  }
}

export function followUpgrades() {
  // An upgrade of the browser is reported here too, but it leaves the old worker in place.
  chrome.runtime.onInstalled.addListener(({ reason }) => ["install", "update"].includes(reason) && remember());
  chrome.runtime.onStartup.addListener(reloadIfReplaced);
}
