// This module gives the commands other keys in a browser where the manifest's cannot work.

// WORKAROUND: Firefox's menu bar takes Alt+Shift+S, H and F for its own menus, except on macOS.
export async function avoidMenuBarKeys({ reason }) {
  const isFirefox = Boolean(chrome.commands.update);
  if (reason !== "install" || !isFirefox || (await chrome.runtime.getPlatformInfo()).os === "mac") return;
  for (const { name, shortcut } of await chrome.commands.getAll()) {
    if (shortcut?.startsWith("Alt+Shift+")) {
      await chrome.commands.update({ name, shortcut: shortcut.replace("Alt+Shift+", "Ctrl+Alt+") });
    }
  }
}
