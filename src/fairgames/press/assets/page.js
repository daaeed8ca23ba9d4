// What every page needs: typeset maths, citations to copy, and links into folds.
window.fairgames ??= {};

fairgames.typeset = (element) => {
  // No line breaks inside a short formula, or between a formula and its punctuation.
  const keptTogether = (formula) => {
    const tex = formula.textContent;
    const next = formula.nextSibling;
    const stop = next?.data?.match(/^[.,:;]/)?.[0] ?? "";
    if (stop) next.deleteData(0, stop.length);
    return `${tex.length < 24 ? `{${tex}}` : tex}\\text{${stop}}`;
  };
  for (const formula of element.querySelectorAll(".math:not(:has(.katex))")) {
    const displayMode = formula.tagName === "DIV";
    const tex = displayMode ? formula.textContent : keptTogether(formula);
    katex.render(tex, formula, { displayMode, throwOnError: false });
  }
};

document.addEventListener("DOMContentLoaded", () => {
  const all = (selector) => document.querySelectorAll(selector);

  fairgames.typeset(document.body);

  for (const citation of all("pre.citation")) {
    const button = document.createElement("button");
    button.type = "button";
    button.className = "action";
    button.textContent = citation.textContent.startsWith("@") ? "Copy BibTeX" : "Copy text";
    button.onclick = () => {
      // The text stays selected, for browsers that keep the clipboard closed.
      getSelection().selectAllChildren(citation);
      navigator.clipboard?.writeText(citation.textContent).catch(() => {});
    };
    citation.after(button);
  }

  const openFold = () => {
    const target = document.getElementById(location.hash.slice(1));
    const fold = target?.closest("details:not([open])");
    if (fold) {
      fold.open = true;
      fold.scrollIntoView();
    }
  };
  addEventListener("hashchange", openFold);
  openFold();

  // Whatever scrolls sideways has to be within reach of the keyboard.
  const markScrollers = () => {
    for (const box of all("div.math, pre, .wide, .pst-scrollable-table-container")) {
      if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
    }
  };
  new ResizeObserver(markScrollers).observe(document.body);
  document.fonts.ready.then(markScrollers);
});
