// The Solve page works without this, which adds keys for the grid, pasting a board, Shuffle, a memory for Back, and
// an early word on a large file and on restarts that would do nothing.
(() => {
  const form = document.getElementById("solve");
  if (!form) return;
  const { goal, file: upload } = form.elements;
  const grid = form.querySelector(".grid");

  function values() {
    const data = new FormData(form);
    const names = [...data.keys()].filter((name) => name !== "file" && name !== "nonce");
    return Object.fromEntries(names.map((name) => [name, name === "cell" ? data.getAll(name) : data.get(name)]));
  }

  function checkRestarts() {
    const { solver, restarts } = form.elements;
    document.getElementById("idle-restarts").hidden = !(restarts.value > 1) || solver.selectedOptions[0]?.hasAttribute("data-randomised");
  }

  function changed() {
    checkRestarts();
    upload.disabled = form.elements.input.value !== "file";
    const tooLarge = upload.files[0]?.size > Number(upload.dataset.mostBytes);
    upload.setCustomValidity(tooLarge ? "This file is too large for the page. Give it to puzzlemill submit." : "");
    history.replaceState(values(), "");
  }

  function fill({ cell = [], ...others }) {
    cell.forEach((value, place) => (grid.children[place].value = value));
    for (const [name, value] of Object.entries(others)) {
      form.elements[name].value = value;
      if (value) form.elements[name].closest?.("details")?.setAttribute("open", "");
    }
    changed();
  }

  // The server reads and shuffles boards, so that the page knows the same formats and goals as the command line.
  async function ask(path, fields) {
    const response = await fetch(`${form.action}/${path}`, { method: "POST", body: new URLSearchParams(fields) }).catch(() => null);
    document.getElementById("stale").hidden = Boolean(response?.ok);
    const answer = response?.ok ? await response.json() : {};
    if (answer.cell) for (const cell of grid.children) cell.removeAttribute("aria-invalid");
    return answer;
  }

  grid.addEventListener("keydown", (event) => {
    const side = Number(form.elements.side.value);
    const step = { " ": 1, ArrowRight: 1, ArrowLeft: -1, ArrowDown: side, ArrowUp: -side }[event.key];
    if (!step || event.altKey || event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    const cells = [...grid.children].filter((cell) => cell.offsetParent);
    const next = cells[cells.indexOf(event.target) + step];
    next?.focus();
    next?.select();
  });

  grid.addEventListener("click", (event) => event.target.select?.()); // A full cell would take no more digits.

  // What is no board for the grid goes to the field for any text.
  grid.addEventListener("paste", async (event) => {
    const text = event.clipboardData.getData("text");
    if (text.trim().length <= 2) return;
    event.preventDefault();
    const board = await ask("grid", { text });
    fill(board.cell ? { ...board, goal: board.goal || goal.value } : { input: "text", text });
    if (!board.cell) form.elements.text.focus();
    else if (!event.target.offsetParent) grid.children[0].focus();
  });

  document.getElementById("shuffle").addEventListener("click", async () => {
    const { cell, problem } = await ask("shuffle", { side: form.elements.side.value, goal: goal.value });
    goal.setCustomValidity(problem ?? "");
    goal.reportValidity();
    fill({ cell });
  });

  form.addEventListener("input", (event) => {
    event.target.removeAttribute("aria-invalid");
    goal.setCustomValidity("");
    checkRestarts();
  });
  form.addEventListener("change", changed);
  form.addEventListener("submit", changed);
  addEventListener("hashchange", changed); // A link within the page starts a new entry of the history.
  // Some browsers put their own memory of the fields back just before this event.
  const remembered = history.state;
  addEventListener("pageshow", (event) => event.persisted || fill(remembered ?? {}));
})();
