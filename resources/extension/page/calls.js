// This module calls the functions of the scripts in injected/, and puts those scripts into a frame that lacks them.

// Each script needs only those ahead of it.
const FILES = "tree frames formulas bytes markup reading selection pictures passages painting"
  .split(" ")
  .map((name) => `/page/injected/${name}.js`);
const FRAME_PATIENCE_MS = 2000;

/** This runs in the page. Chromium would turn an exception into a null result, so it is returned instead. */
async function dispatch(script, name, args) {
  if (!Object.hasOwn(globalThis, "kbtray") || !globalThis.kbtray.painting) return { isMissing: true };
  try {
    return { value: await globalThis.kbtray[script][name](...args) };
  } catch (error) {
    return { error: String(error) };
  }
}

async function run(target, path, args) {
  // Without `injectImmediately`, the browser would wait for a page or frame that never finishes loading.
  const execute = (what) => chrome.scripting.executeScript({ target, injectImmediately: true, ...what });
  const request = { func: dispatch, args: [...path.split("."), args] };
  const answers = await execute(request);
  if (!answers.some((answer) => answer?.result?.isMissing)) return answers;
  await execute({ files: FILES });
  return execute(request);
}

/** Give up on a promise after some time, as on a frame that hangs, and resolve to `fallback` if it is late or fails. */
export function within(milliseconds, promise, fallback) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, fallback);
    promise.then(resolve, () => resolve(fallback)).finally(() => clearTimeout(timer));
  });
}

/** Call a function such as "reading.readPage" in one frame. Throw if the frame cannot be reached, or the call fails. */
export async function call(tabId, frameId, path, ...args) {
  const [answer] = await run({ tabId, frameIds: [frameId] }, path, args);
  const result = answer?.result;
  if (!result || result.error || result.isMissing) throw new Error(result?.error ?? "The page has gone.");
  return result.value ?? null;
}

/** Call a function in every frame that the extension may enter, and list `{frameId, value}` where it gave a value. */
export async function callAll(tabId, path, ...args) {
  const answers = await within(FRAME_PATIENCE_MS, run({ tabId, allFrames: true }, path, args), []);
  return answers
    .map((answer) => ({ frameId: answer?.frameId, value: answer?.result?.value }))
    .filter(({ value }) => value);
}

/** This runs in the page's own world, where MathJax keeps the TeX of each formula. It only reads. */
function readMathJax() {
  const sources = new Map();
  for (const item of globalThis.MathJax.startup.document.math) {
    if (item.inputJax.name === "TeX") sources.set(item.typesetRoot, item.math);
  }
  return [...document.querySelectorAll("mjx-container")].map((formula) => sources.get(formula) ?? "");
}

/** Call a function that may answer `{needsFormulas}`. It is then called again, with MathJax's TeX as a last argument. */
export async function callWithFormulas(tabId, frameId, path, ...args) {
  const result = await call(tabId, frameId, path, ...args);
  if (!result?.needsFormulas) return result;
  const request = { target: { tabId, frameIds: [frameId] }, world: "MAIN", injectImmediately: true, func: readMathJax };
  const [answer] = await within(FRAME_PATIENCE_MS, chrome.scripting.executeScript(request), []);
  const sources = Array.isArray(answer?.result) ? answer.result : [];
  return call(
    tabId,
    frameId,
    path,
    ...args,
    sources.map((source) => (typeof source === "string" ? source : "")),
  );
}
