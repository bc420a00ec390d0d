// Plays every `.player`. A step is a flat list of piece, x, y, shown; piece 0 is the whole board.
(() => {
  "use strict";
  const SHORTEST_TICK = 30;
  const started = new WeakSet();

  function start(player) {
    const frames = JSON.parse(player.dataset.frames);
    const pieces = player.querySelectorAll(".player-piece");
    const [status, slider, back, play, forward, speed] = ["status", "position", "back", "play", "forward", "speed"].map(
      (name) => player.querySelector(`.player-${name}`),
    );
    const total = frames.steps.length;
    const places = frames.start;
    const undoing = [];
    let timer = null;

    function apply(step, changed) {
      const undo = [];
      for (let at = 0; at < step.length; at += 4) {
        undo.push(step[at], ...places[step[at]]);
        places[step[at]] = step.slice(at + 1, at + 4);
        changed.add(step[at]);
      }
      return undo;
    }

    function go(wanted) {
      const position = Math.max(0, Math.min(total, wanted));
      const changed = new Set();
      while (undoing.length < position) undoing.push(apply(frames.steps[undoing.length], changed));
      while (undoing.length > position) apply(undoing.pop(), changed);
      changed.forEach(draw);
      slider.value = position;
      status.textContent = frames.captions[position];
      slider.setAttribute("aria-valuetext", status.textContent);
      back.setAttribute("aria-disabled", position === 0);
      forward.setAttribute("aria-disabled", position === total);
    }

    function draw(piece) {
      const [x, y, shown] = places[piece];
      Object.assign(pieces[piece].style, { transform: `translate(${x}px, ${y}px)`, opacity: shown });
    }

    const moveTime = () => (1000 * frames.seconds) / Number(speed.value);
    const setPace = () => player.style.setProperty("--player-glide", `${0.6 * moveTime()}ms`);

    function pause() {
      clearTimeout(timer);
      timer = null;
      play.textContent = "Play";
      status.setAttribute("aria-live", "polite");
    }

    function tick() {
      const moves = Math.ceil(SHORTEST_TICK / moveTime());
      if (undoing.length + moves >= total) pause();
      else timer = setTimeout(tick, moves * moveTime());
      go(undoing.length + moves);
    }

    function resume() {
      const again = undoing.length === total;
      play.textContent = "Pause";
      status.setAttribute("aria-live", "off");
      if (again) go(0);
      timer = setTimeout(tick, again ? moveTime() : 0);
    }

    function seek(position) {
      pause();
      go(position);
    }

    play.addEventListener("click", () => (timer === null ? resume() : pause()));
    back.addEventListener("click", () => seek(undoing.length - 1));
    forward.addEventListener("click", () => seek(undoing.length + 1));
    slider.addEventListener("input", () => seek(Number(slider.value)));
    speed.addEventListener("change", setPace);
    player.addEventListener("keydown", (event) => {
      const position = { ArrowLeft: undoing.length - 1, ArrowRight: undoing.length + 1, Home: 0, End: total }[event.key];
      if (position === undefined || event.altKey || event.metaKey || !event.target.matches("button")) return;
      event.preventDefault();
      seek(position);
    });
    places.forEach((_, piece) => draw(piece));
    setPace();
    go(0);
  }

  function startNew() {
    for (const player of document.getElementsByClassName("player")) {
      if (!started.has(player) && player.dataset.frames) {
        started.add(player);
        start(player);
      }
    }
  }

  function watch() {
    startNew();
    new MutationObserver(startNew).observe(document.body, { childList: true, subtree: true });
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", watch);
  else watch();
})();
