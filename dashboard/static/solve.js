// The Solve page works without this, which adds keys for the grid, Shuffle, and an early word on a large file.
(() => {
  const form = document.getElementById("solve");
  if (!form) return;
  const grid = form.querySelector(".grid");
  const cells = [...grid.children];
  const side = Number(grid.dataset.side);

  grid.addEventListener("keydown", (event) => {
    const step = { " ": 1, ArrowRight: 1, ArrowLeft: -1, ArrowDown: side, ArrowUp: -side }[event.key];
    if (!step || event.altKey || event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    const next = cells[cells.indexOf(event.target) + step];
    next?.focus();
    next?.select();
  });

  // Legal moves from the usual goal, so that the board can be solved.
  document.getElementById("shuffle").addEventListener("click", () => {
    const tiles = cells.map((_, place) => (place + 1) % cells.length);
    const distance = (a, b) => Math.abs((a % side) - (b % side)) + Math.abs(Math.floor(a / side) - Math.floor(b / side));
    for (let move = 0, blank = tiles.length - 1, last = -1; move < 50; move++) {
      const choices = [...tiles.keys()].filter((place) => place !== last && distance(place, blank) === 1);
      [last, blank] = [blank, choices[Math.floor(Math.random() * choices.length)]];
      [tiles[last], tiles[blank]] = [tiles[blank], 0];
    }
    cells.forEach((cell, place) => (cell.value = tiles[place] || ""));
  });

  const upload = form.elements.file;
  form.addEventListener("change", () => {
    upload.disabled = form.elements.input.value !== "file";
    const tooLarge = upload.files[0]?.size > Number(upload.dataset.mostBytes);
    upload.setCustomValidity(tooLarge ? "This file is too large for the page. Give it to puzzlemill submit." : "");
  });
})();
