// What the book's pages need beyond their style: tables that fit, and links that work from file://.

const NARROWEST_PROSE = 130; // pixels: a sentence in a narrower column is a tower of words
const SENTENCE = 60; // characters

/** A table that does not fit becomes a list of rows, in which each cell has its column's name. */
function fitTables(within) {
  const tables = [...within.querySelectorAll("article table:has(> thead):not(.herd-grid)")];
  for (const table of tables) table.classList.remove("herd-stacked");
  const cramped = (cell) => cell.textContent.length > SENTENCE && cell.offsetWidth < NARROWEST_PROSE;
  const misfits = tables.filter(
    (table) =>
      table.offsetWidth &&
      (table.scrollWidth > table.parentElement.clientWidth + 1 || [...table.querySelectorAll("tbody td")].some(cramped)),
  );
  for (const table of misfits) {
    // In a closed fold, innerText is empty.
    const names = [...table.tHead.rows[0].cells].map((cell) => [...cell.childNodes].map((part) => part.textContent).join(" ").trim());
    for (const cell of table.querySelectorAll("tbody td")) cell.dataset.label ??= names[cell.cellIndex];
    table.classList.add("herd-stacked");
  }
}

/** Not every browser opens the folds around the target of a link. */
function revealTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target) return;
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
    fitTables(fold);
  }
  target.scrollIntoView({ behavior: "instant" });
}

/** From file:// a link only displays a notebook, and a page may read no file but a script. */
function downloadNotebook(event) {
  event.preventDefault();
  document.head.append(Object.assign(document.createElement("script"), { src: `${event.currentTarget.href}.js` }));
}

/** What that script calls. */
function saveNotebook(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

addEventListener("DOMContentLoaded", () => {
  document.querySelector("a.btn-download-source-button[href$='.ipynb']")?.addEventListener("click", downloadNotebook);
  let width = innerWidth;
  fitTables(document);
  // A phone also sends this as its address bar slides away.
  addEventListener("resize", () => width !== (width = innerWidth) && fitTables(document));
  addEventListener("toggle", ({ target }) => target.open && fitTables(target), true);
});
addEventListener("load", () => {
  fitTables(document);
  // Widgets above the target grow after the page has loaded, so follow it until the reader moves.
  const follower = new ResizeObserver(revealTarget);
  follower.observe(document.body);
  for (const move of ["wheel", "pointerdown", "keydown"]) addEventListener(move, () => follower.disconnect(), true);
});
addEventListener("hashchange", revealTarget);
