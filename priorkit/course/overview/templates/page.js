// The page is complete without this. It adds finding, sorting and opening a linked exercise.
const body = document.querySelector("#students tbody");
const rows = [...body.rows];
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const nameOf = (row) => row.cells[0].textContent;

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
