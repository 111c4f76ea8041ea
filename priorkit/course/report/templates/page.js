// The page is complete without this. It adds finding, sorting and opening a linked exercise.

// Names start hidden, so that they never flash. Only a file remembers that they may be shown:
// JupyterLab reopens a page without its scripts, and could not keep the choice.
const projecting = document.getElementById("projecting");
if (location.protocol === "file:") {
  try {
    const recall = () => (projecting.checked = localStorage.getItem("priorkit-names") === "hidden");
    recall();
    addEventListener("pageshow", recall);
    projecting.addEventListener("change", () => {
      localStorage.setItem("priorkit-names", projecting.checked ? "hidden" : "shown");
    });
  } catch {
    // Where the browser stores nothing, they stay hidden.
  }
}

// Jupyter serves a file only to a request that carries the token from this page's own address.
const token = new URL(document.baseURI).searchParams.get("_xsrf");
if (token) {
  for (const link of document.querySelectorAll("a.page")) {
    link.href += `?_xsrf=${encodeURIComponent(token)}`;
  }
  for (const link of document.querySelectorAll("a.folder")) link.removeAttribute("href");
  document.querySelector("base")?.remove();
}

const body = document.querySelector("#students tbody");
const rows = [...body.rows];
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const nameOf = (row) => row.querySelector(".name").textContent;

const find = document.getElementById("find");
find.hidden = rows.length < 12;
find.addEventListener("input", () => {
  for (const row of rows) {
    row.hidden = !folded(`${nameOf(row)} ${row.dataset.id}`).includes(folded(find.value.trim()));
  }
});

const collator = new Intl.Collator(undefined, { numeric: true });
const orders = {
  name: (a, b) => collator.compare(nameOf(a), nameOf(b)),
  score: (a, b) => a.dataset.score - b.dataset.score,
};
for (const button of document.querySelectorAll("[data-sort]")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement;
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    body.replaceChildren(...rows.sort((a, b) => sign * orders[button.dataset.sort](a, b)));
  });
}

for (const link of document.querySelectorAll('a[href^="#exercise-"]')) {
  link.addEventListener("click", () => (document.querySelector(link.hash).open = true));
}
