// A heading's button sorts its table: by `data-sort` where cells have one, else by text. Empty values stay last.
document.addEventListener("click", (event) => {
  const heading = event.target.closest(".sortable th button")?.closest("th");
  if (!heading) return;
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");

  const words = new Intl.Collator("en", { numeric: true });
  const compare = (first, second) => {
    const [left, right] = [first.dataset.sort, second.dataset.sort];
    if (left === undefined) return direction * words.compare(first.textContent, second.textContent);
    return left && right ? direction * (left - right) : !left - !right;
  };
  const body = heading.closest("table").tBodies[0];
  const column = heading.cellIndex;
  body.append(...[...body.rows].sort((first, second) => compare(first.cells[column], second.cells[column])));
});
