// This script tells which frames hold content, and names a frame in a way that it and its parent agree on.

kbtray.frames ??= (() => {
  const { attributeOf, isElement, parentOf } = kbtray.tree;

  const ADVERT_WORDS =
    /(?:^|[^a-z])(?:ads?|ad(?:vert|sense|sby|slot|unit|frame|server|box)[a-z]*|aswift|sponsor[a-z]*|dfp|taboola|outbrain)(?![a-z])|广告|廣告/i;
  const ADVERT_ADDRESS =
    /doubleclick\.|googlesyndication\.|adsystem\.|\/\/(?:pos|cpro)\.baidu\.|[/.]ad(?:s|verts?)?[/.]/i;
  const ADVERT_SIZES = new Set(
    "300x250 336x280 728x90 970x90 970x250 468x60 320x50 320x100 120x600 160x600 300x600".split(" "),
  );
  const LEAST_WIDTH = 100;
  const LEAST_HEIGHT = 30;
  const NAMED_ANCESTORS = 2;

  /** Tell whether a frame may be part of what the user reads, unlike an advert, a tracker or a floating widget. */
  function isContent(frame) {
    const { clientWidth: width, clientHeight: height } = frame;
    if (width < LEAST_WIDTH || height < LEAST_HEIGHT || ADVERT_SIZES.has(`${width}x${height}`)) return false;
    if (width >= innerWidth / 2 && height >= innerHeight / 2) return true;
    const names = ["name", "title", "aria-label"].map((name) => attributeOf(frame, name));
    for (let holder = frame, level = 0; isElement(holder) && level <= NAMED_ANCESTORS; level++) {
      if (kbtray.tree.tagOf(holder) === "body") break;
      names.push(attributeOf(holder, "id"), attributeOf(holder, "class"));
      holder = parentOf(holder);
    }
    const isAdvert = ADVERT_WORDS.test(names.join(" ")) || ADVERT_ADDRESS.test(frame.src);
    return !isAdvert && getComputedStyle(frame).position !== "fixed";
  }

  /** Name a frame by its position among its ancestors' frames. One in a shadow tree has none, and goes by its address. */
  function nameOf(view, address) {
    const positions = [];
    for (; view.parent && view !== view.parent; view = view.parent) {
      const siblings = Array.from({ length: view.parent.length }, (_, position) => view.parent[position]);
      positions.push(siblings.indexOf(view));
    }
    return positions.includes(-1) ? address : positions.join();
  }

  /** Tell whether this frame is out of its parent's reach, and so must be asked by itself. */
  function isForeign() {
    return window !== window.parent && !window.frameElement;
  }

  return { isContent, isForeign, nameOf };
})();
