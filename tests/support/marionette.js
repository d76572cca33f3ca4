// This script runs in Firefox's own window, and does what the DevTools commands of the same names do in Chromium.

const extensionViews = () => [...(WebExtensionPolicy.getByID("extension@kbtray.local")?.extension.views ?? [])];
const idOf = (browser) => String(browser.browserId);
const browsers = () => [...new Set([...gBrowser.browsers, ...extensionViews().map((view) => view.xulBrowser)])];
const tabOf = (id) => gBrowser.tabs.find((tab) => idOf(tab.linkedBrowser) === id);

/** This runs in the process of a page. A sandbox of the page's own principal sees all that the page does. */
async function evaluateInPage(channel, expression) {
  try {
    const sandbox = Cu.Sandbox(content, { sandboxPrototype: content, wantXrays: false });
    const settle = Cu.evalInSandbox("async (value) => JSON.stringify((await value) ?? null)", sandbox);
    sendAsyncMessage(channel, { json: await settle(Cu.evalInSandbox(expression, sandbox)) });
  } catch (error) {
    sendAsyncMessage(channel, { error: String(error) });
  }
}

function evaluate({ expression }, id) {
  const { messageManager } = browsers().find((browser) => browser && idOf(browser) === id);
  const channel = `kbtray:${Math.random()}`;
  const source = `(${evaluateInPage})(${JSON.stringify(channel)}, ${JSON.stringify(expression)})`;
  return new Promise((resolve, reject) => {
    // A page that closes or moves to another process never answers.
    setTimeout(() => reject(new Error("The page did not answer.")), 5000);
    messageManager.addMessageListener(channel, ({ data }) => {
      if (data.error) reject(new Error(data.error));
      else resolve({ result: { value: JSON.parse(data.json ?? "null") } });
    });
    messageManager.loadFrameScript(`data:text/javascript;charset=utf-8,${encodeURIComponent(source)}`, false);
  });
}

/** Firefox closes the popup when the user picks another tab, but not when a script does. */
function closePopup() {
  for (const view of extensionViews()) view.xulBrowser?.closest("panel")?.hidePopup();
}

const COMMANDS = {
  "Firefox.closePopup": closePopup,
  "Firefox.getSuggestions": () => (gURLBar.view.isOpen ? gURLBar.view.panel.textContent : ""),
  "Firefox.isAsking": () => PopupNotifications.isPanelOpen,
  // Marionette has no input method, so a composition is left out and only its result is inserted.
  "Input.dispatchKeyEvent": () => null,
  "Input.imeSetComposition": () => null,
  "Input.insertText": ({ text }, id) =>
    evaluate({ expression: `document.execCommand("insertText", false, ${JSON.stringify(text)})` }, id),
  "Page.bringToFront": (_, id) => {
    closePopup();
    window.focus();
    gBrowser.selectedTab = tabOf(id);
    gBrowser.selectedBrowser.focus();
  },
  "Runtime.evaluate": evaluate,
  "Storage.clearCookies": () => Services.cookies.removeAll(),
  "Target.attachToTarget": ({ targetId }) => ({ sessionId: targetId }),
  "Target.closeTarget": ({ targetId }) => gBrowser.removeTab(tabOf(targetId)),
  "Target.createTarget": ({ url, background = false }) => {
    if (!background) closePopup();
    const tab = gBrowser.addTrustedTab(url, { inBackground: background });
    return { targetId: idOf(tab.linkedBrowser) };
  },
  "Target.detachFromTarget": () => null,
  "Target.getTargets": () =>
    browsers()
      .filter((browser) => browser?.isConnected && (browser.closest("panel")?.state ?? "open") === "open")
      .map((browser) => ({
        targetId: idOf(browser),
        type: tabOf(idOf(browser)) ? "page" : "other",
        url: browser.currentURI?.spec ?? "",
        title: browser.contentTitle,
      })),
};
