// This script recognises typeset formulas, and finds their TeX.

kbtray.formulas ??= (() => {
  const { attributeOf, find, findAll, matches, nextElementOf, textOf } = kbtray.tree;

  const SOURCE_ATTRIBUTES = ["data-formula", "data-tex", "data-latex", "data-math"];
  const FORMULA = [
    "math, mjx-container, .katex, .katex-display, .mwe-math-element",
    ".MathJax, .MathJax_Display, .MathJax_SVG, .MathJax_SVG_Display, .mjx-chtml",
    ...SOURCE_ATTRIBUTES.map((name) => `[${name}]:not([${name}=""], [${name}="true"], [${name}="false"])`),
  ].join();
  const mathJaxSources = new WeakMap();

  const isFormula = (element) => matches(element, FORMULA);

  /** Return the script in which MathJax 2 keeps the TeX of a formula, or null. */
  function scriptOf(formula) {
    const next = nextElementOf(formula);
    return next && matches(next, "script[type^='math/']") ? next : null;
  }

  /** Return a formula's TeX, or else the characters that it shows. */
  function sourceOf(formula) {
    const attributes = SOURCE_ATTRIBUTES.map((name) => attributeOf(formula, name));
    const holder = scriptOf(formula) ?? find(formula, "annotation[encoding*='tex' i]") ?? formula;
    return [mathJaxSources.get(formula), ...attributes].find(Boolean) ?? textOf(holder);
  }

  /** Tell whether the page has formulas of MathJax 3 or later, whose TeX only the page's own world can read. */
  const hasMathJax = () => findAll(document, "mjx-container").length > 0;

  /** Remember the TeX that was read there, which is in the order of the page's formulas. */
  function learnMathJax(sources) {
    const formulas = findAll(document, "mjx-container");
    if (sources.length !== formulas.length) return;
    for (const [position, source] of sources.entries()) if (source) mathJaxSources.set(formulas[position], source);
  }

  return { hasMathJax, isFormula, learnMathJax, mathJaxSources, scriptOf, sourceOf };
})();
