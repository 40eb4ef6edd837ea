// Shades the words and symbols behind a suggestion. Offsets are code points, as Python counts them.
(() => {
  "use strict";
  const LEVELS = 5;
  const shaded = [];
  const highlights = window.CSS?.highlights ? Array.from({ length: LEVELS }, () => new Highlight()) : null;
  highlights?.forEach((highlight, index) => CSS.highlights.set(`heat-${index + 1}`, highlight));

  function shadeElement(element, level) {
    if (!level) return;
    element.dataset.heat = level;
    shaded.push(element);
  }

  function shadeText(node, from, to, level) {
    if (!level) return;
    highlights[level - 1].add(new StaticRange({ startContainer: node, startOffset: from, endContainer: node, endOffset: to }));
  }

  /** The hottest level from `start` to `end`. */
  function hottest(levels, start, end) {
    return start === undefined ? 0 : levels.subarray(start, end).reduce((a, b) => Math.max(a, b), 0);
  }

  function paintProse(node, at, levels) {
    let from = 0;
    let to = 0;
    let level = 0;
    for (const character of node.data) {
      const next = levels[at++] ?? 0;
      if (next !== level) {
        shadeText(node, from, to, level);
        [from, level] = [to, next];
      }
      to += character.length;
    }
    shadeText(node, from, to, level);
  }

  function paintPart(part, levels) {
    const at = Number(part.dataset.at);
    const to = Number(part.dataset.to ?? at + [...part.textContent].length);
    const level = hottest(levels, at, to);
    if (!level) return;
    if (!highlights) return shadeElement(part, level);
    if (!part.dataset.to || part.matches(".broken")) return paintProse(part.firstChild, at, levels);
    const symbols = part.matches(".rendered") ? Markup.symbols(part) : null;
    if (!symbols) return shadeElement(part, level);
    for (const { node, from, to, start, end } of symbols) {
      if (from === undefined) shadeElement(node, hottest(levels, start, end));
      else shadeText(node, from, to, hottest(levels, start, end));
    }
  }

  function clear() {
    highlights?.forEach((highlight) => highlight.clear());
    for (const element of shaded.splice(0)) delete element.dataset.heat;
  }

  /** Shade `evidence`, a list of {field, start, end, weight} with weights up to 1, in place of any earlier heat. */
  function paint(root, evidence) {
    clear();
    Markup.render(root);
    for (const field of root.querySelectorAll(".markup[data-field]")) {
      const spans = evidence.filter((span) => span.field === field.dataset.field && span.weight > 0);
      if (!spans.length) continue;
      const levels = new Uint8Array(Math.max(...spans.map((span) => span.end)));
      for (const { start, end, weight } of spans.sort((a, b) => a.weight - b.weight)) {
        levels.fill(Math.min(LEVELS, Math.ceil(weight * LEVELS)), start, end);
      }
      for (const part of field.querySelectorAll("[data-at]")) paintPart(part, levels);
    }
  }

  Object.assign(Markup, { paint, clear });
})();
