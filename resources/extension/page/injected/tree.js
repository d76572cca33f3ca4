// This script gives the other injected scripts the tree of a page as it is drawn, with shadow roots and frames.
// They all run in the extension's isolated world, which the page cannot see, and may be injected more than once.

// An element with the id "kbtray" is a property of the window too, but not its own property.
if (!Object.hasOwn(globalThis, "kbtray")) globalThis.kbtray = {};

kbtray.tree ??= (() => {
  // A form's fields and a document's named elements hide the properties of the same names, so prototypes are used.
  const unbound = (method) => Function.prototype.call.bind(method);
  const getter = (type, name) => unbound(Object.getOwnPropertyDescriptor(type.prototype, name).get);

  const typeOf = getter(Node, "nodeType");
  const tagOf = getter(Element, "localName");
  const firstChildOf = getter(Node, "firstChild");
  const nextOf = getter(Node, "nextSibling");
  const parentOf = getter(Node, "parentNode");
  const textOf = getter(Node, "textContent");
  const isVisible = unbound(Element.prototype.checkVisibility);
  const topOf = getter(Document, "documentElement");
  const ALL_WAYS_TO_HIDE = { visibilityProperty: true, opacityProperty: true };
  const SHADOW_HOSTS = /-|^(?:article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

  const isElement = (node) => typeOf(node) === Node.ELEMENT_NODE;
  const isText = (node) => typeOf(node) === Node.TEXT_NODE || typeOf(node) === Node.CDATA_SECTION_NODE;
  const hasText = (element) => /\S/.test(textOf(element));
  const isFrame = (tag) => tag === "iframe" || tag === "frame";

  /** Return an element's shadow root, even a closed one, or null. */
  function shadowOf(element, tag = tagOf(element)) {
    if (!SHADOW_HOSTS.test(tag)) return null;
    if (!chrome.dom) return element.openOrClosedShadowRoot;
    try {
      return chrome.dom.openOrClosedShadowRoot(element);
    } catch {
      return null; // Chromium refuses elements that are not HTML.
    }
  }

  function childNodesOf(node) {
    const children = [];
    for (let child = firstChildOf(node); child; child = nextOf(child)) children.push(child);
    return children;
  }

  /** Return the nodes that are drawn inside an element: its shadow tree, what fills a slot, or else its children. */
  function drawnChildrenOf(element, tag = tagOf(element)) {
    const assigned = tag === "slot" ? element.assignedNodes?.() : null;
    return assigned?.length ? assigned : childNodesOf(shadowOf(element, tag) ?? element);
  }

  /** Call `visit(element, tag)` for each element of a document, and of the same-origin frames in it. */
  function visitElements(page, visit) {
    const waiting = [topOf(page)].filter(Boolean);
    while (waiting.length) {
      const element = waiting.pop();
      const tag = tagOf(element);
      visit(element, tag);
      if (isFrame(tag) && element.contentDocument) visitElements(element.contentDocument, visit);
      for (const child of drawnChildrenOf(element, tag).reverse()) if (isElement(child)) waiting.push(child);
    }
  }

  /** Tell whether a style hides an element with all that it holds. */
  function isHidden(element) {
    if (isVisible(element, ALL_WAYS_TO_HIDE)) return false;
    const style = getComputedStyle(element);
    if (style.display === "none") return true;
    // Pictures, and text in the flow, are often transparent only until they are scrolled to.
    if (style.opacity === "0" && ["fixed", "absolute"].includes(style.position)) return hasText(element);
    if (style.visibility === "visible" || !hasText(element)) return false;
    const parts = Element.prototype.querySelectorAll.call(element, "*");
    return ![...parts].some((part) => isVisible(part, ALL_WAYS_TO_HIDE));
  }

  return {
    attributeNamesOf: unbound(Element.prototype.getAttributeNames),
    attributeOf: unbound(Element.prototype.getAttribute),
    baseOf: getter(Node, "baseURI"),
    bodyOf: getter(Document, "body"),
    contentTypeOf: getter(Document, "contentType"),
    documentOf: getter(Node, "ownerDocument"),
    find: unbound(Element.prototype.querySelector),
    findAll: unbound(Document.prototype.querySelectorAll),
    focusOf: getter(Document, "activeElement"),
    hasFocus: unbound(Document.prototype.hasFocus),
    isConnected: getter(Node, "isConnected"),
    matches: unbound(Element.prototype.matches),
    nextElementOf: getter(Element, "nextElementSibling"),
    titleOf: getter(Document, "title"),
    windowOf: getter(Document, "defaultView"),
    childNodesOf,
    drawnChildrenOf,
    isElement,
    isFrame,
    isHidden,
    isText,
    isVisible,
    parentOf,
    shadowOf,
    tagOf,
    textOf,
    topOf,
    visitElements,
  };
})();
