// Renders the formulas that mlcore/markup/html.py marks, and finds which glyphs each source symbol drew.
(() => {
  "use strict";
  const MARK = /\uE000/g;
  const RULES = "svg, .frac-line, .overline-line, .underline-line";

  // KaTeX gives some drawings a style attribute, which the content security policy refuses.
  const drawing = katex.__domTree.SvgNode.prototype;
  const draw = drawing.toNode;
  drawing.toNode = function () {
    const { style, ...attributes } = this.attributes;
    const node = draw.call({ attributes, children: this.children });
    if (style) node.style.cssText = style;
    return node;
  };

  function build(formula, tex, output) {
    const size = formula.dataset.size;
    const holder = document.createElement("span");
    katex.render(size === "large" ? `\\displaystyle ${tex}` : tex, holder, {
      output,
      displayMode: size === "display",
      trust: false,
      strict: "ignore",
      maxSize: 6,
      macros: { "\\overparen": "\\overset{\\Large\\frown}{#1}" }, // a new object each time, as \gdef writes to it
    });
    return holder.firstChild;
  }

  /** One that KaTeX refuses stays as marked source. */
  function renderOne(formula) {
    if (formula.matches(".rendered, .broken")) return;
    try {
      formula.replaceChildren(build(formula, formula.dataset.tex.replace(MARK, ""), "htmlAndMathml"));
      formula.classList.add("rendered");
    } catch (error) {
      formula.classList.add("broken");
      formula.title = error.rawMessage ?? error.message;
    }
  }

  /** Render the formulas under `root` that are not yet rendered. */
  function render(root = document) {
    root.querySelectorAll(".formula").forEach(renderOne);
  }

  /** Each character and rule of a rendered formula, in document order. */
  function glyphs(rendered) {
    const found = [];
    const shown = NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT;
    const walker = document.createTreeWalker(rendered.querySelector(".katex-html"), shown);
    for (let node; (node = walker.nextNode()); ) {
      if (node.nodeType === Node.TEXT_NODE) {
        for (const match of node.data.matchAll(/[^\s\u200b]/gu)) {
          found.push({ node, from: match.index, to: match.index + match[0].length });
        }
      } else if (node.matches(RULES)) {
        found.push({ node });
      }
    }
    return found;
  }

  /** The number that the nearest colour around a glyph encodes. */
  function symbolNumber({ node }) {
    let element = node.nodeType === Node.TEXT_NODE ? node.parentElement : node;
    while (element && !element.style.color) element = element.parentElement;
    const [red, green, blue] = element?.style.color.match(/\d+/g) ?? [];
    return red === "1" ? green * 256 + Number(blue) : -1;
  }

  function pair(formula) {
    const at = Number(formula.dataset.at);
    const places = formula.dataset.symbols.split(" ").map((place) => at + Number(place));
    const shown = glyphs(formula);
    let numbers = shown.map(() => 0);
    if (places.length !== 2) {
      // Wrapping the visible symbols would move scripts and limits, so a detached copy carries the colours.
      let count = 0;
      const tex = formula.dataset.tex.replace(MARK, () => `\\color{#01${(count++).toString(16).padStart(4, "0")}}`);
      try {
        numbers = glyphs(build(formula, tex, "html")).map(symbolNumber);
      } catch {
        return null;
      }
    }
    if (numbers.length !== shown.length) return null;
    return shown.map((glyph, i) => ({ ...glyph, start: places[2 * numbers[i]], end: places[2 * numbers[i] + 1] }));
  }

  const paired = new WeakMap();

  /** The glyphs of a rendered formula, each with the `start` and `end` of its source; null if they cannot be told. */
  function symbols(formula) {
    if (!paired.has(formula)) paired.set(formula, pair(formula));
    return paired.get(formula);
  }

  window.Markup = { render, symbols };
  // On a long page, what comes first is drawn first, and the parts marked `data-later` follow a frame at a time.
  document.addEventListener("DOMContentLoaded", async () => {
    for (const formula of document.querySelectorAll(".formula:not([data-later] *)")) renderOne(formula);
    for (const part of document.querySelectorAll("[data-later]")) {
      await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
      render(part);
    }
  });
  document.addEventListener("htmx:afterSwap", () => render());
})();
