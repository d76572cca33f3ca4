// This script paints passages with the CSS Custom Highlight API, which puts nothing into the page's DOM.

kbtray.painting ??= (() => {
  const { frames, tree } = kbtray;

  const NAME = "kbtray";
  const KEEP_TRYING_MS = 60_000;
  const LEAST_PAUSE_MS = 300;
  const PAUSE_PER_WORK = 20; // The pause grows with the page, so that trying takes a twentieth of the time at most.
  let paintedViews = [];
  let timer;

  // WORKAROUND: Once Firefox has optimised a plain `view.CSS.highlights`, that gives the same one for every frame.
  const registryOf = (view) => view.CSS && Reflect.get(view.CSS, "highlights");

  function show(ranges) {
    for (const view of paintedViews) registryOf(view)?.delete(NAME);
    const byView = Map.groupBy(ranges, (range) => tree.windowOf(tree.documentOf(range.startContainer)));
    for (const [view, own] of byView) {
      const highlight = new view.Highlight();
      for (const range of own) highlight.add(range);
      registryOf(view).set(NAME, highlight);
    }
    paintedViews = [...byView.keys()];
  }

  /** Paint these passages in place of any earlier ones, and return those that the page does not have yet. */
  function paint(passages) {
    const deadline = Date.now() + KEEP_TRYING_MS;
    let found = [];
    let lastLength;
    // A range collapses when the page draws its text anew.
    const isLive = (range) => !range.collapsed && tree.isConnected(range.startContainer);

    function attempt() {
      const start = Date.now();
      // More text may bring a better place for a passage, as when a table of contents was drawn first.
      const length = passages.length && tree.textOf(tree.topOf(document)).length;
      if (length !== lastLength || !found.every((ranges) => ranges.length && ranges.every(isLive))) {
        const finder = passages.length ? new kbtray.passages.Finder() : null;
        found = passages.map((passage) => finder.find(passage).filter(isLive));
        show(found.flat());
      }
      lastLength = length;
      const pause = Math.max(LEAST_PAUSE_MS, (Date.now() - start) * PAUSE_PER_WORK);
      if (passages.length && start < deadline) timer = setTimeout(attempt, pause);
    }

    clearTimeout(timer);
    attempt();
    return passages.filter((_, position) => !found[position].length);
  }

  const paintForeignFrame = (passages) => (frames.isForeign() ? paint(passages) : null);

  return { paint, paintForeignFrame };
})();
