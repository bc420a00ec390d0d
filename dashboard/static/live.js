// Keeps the first element with `data-live` fresh from that URL. The whole content is renewed once the element comes
// without one, or is gone. A page with `data-part` elements only has those renewed; one that gives the attribute a value
// stays until the value changes.
(async () => {
  const PAUSE = 700;
  const PAUSE_BY_COST = 10;
  const sleep = (time) => new Promise((wake) => setTimeout(wake, time));

  // A click is lost if its element is replaced between the press and the release.
  let pressed = false;
  const release = () => setTimeout(() => (pressed = false));
  addEventListener("pointerdown", (event) => (pressed = event.button === 0), true);
  addEventListener("keydown", (event) => (pressed = event.key === " "), true);
  for (const kind of ["pointerup", "pointercancel", "keyup", "dragend", "contextmenu"]) addEventListener(kind, release, true);
  addEventListener("blur", release);

  async function load(url) {
    const response = await fetch(url);
    if (response.status === 401) location.reload();
    if (response.status >= 500 || response.status === 401) throw new Error(response.statusText);
    return new DOMParser().parseFromString(await response.text(), "text/html");
  }

  // Focus, sideways scrolling and open details carry over to the elements with the same ids. A form keeps what was typed.
  async function replace(old, fresh) {
    if (old.isEqualNode(fresh)) return;
    while (pressed) await sleep(100);
    const focused = old.contains(document.activeElement) && document.activeElement.id;
    const scrolled = [...old.querySelectorAll(".scroll[id]")].map((each) => [each.id, each.scrollLeft]);
    const form = old.querySelector("form.filters");
    if (form) fresh.querySelector("form.filters")?.replaceWith(form);
    for (const { id, open } of old.querySelectorAll("details[id]")) fresh.querySelector(`#${id}`)?.toggleAttribute("open", open);
    old.replaceWith(fresh);
    for (const [id, left] of scrolled) document.getElementById(id)?.scrollTo({ left });
    if (focused !== false) (document.getElementById(focused) ?? fresh).focus({ preventScroll: true });
  }

  // A replay that the visitor has begun, or has the focus on, is not taken away.
  async function renewPart(old, fresh) {
    if (old.dataset.part && old.dataset.part === fresh.dataset.part) return;
    const inUse = old.querySelector(".player:focus-within") || Number(old.querySelector(".player-position")?.value);
    if (inUse) old.querySelector(".outdated").hidden = false;
    else await replace(old, fresh);
  }

  async function refresh(live) {
    const page = await load(live.dataset.live);
    const fresh = page.getElementById(live.id);
    if (fresh && "part" in fresh.dataset) {
      for (const part of document.querySelectorAll("[data-part]")) await renewPart(part, page.getElementById(part.id));
      return;
    }
    if (fresh?.dataset.live) return replace(live, fresh);
    const content = page.getElementById("content") ?? (await load(location.href)).getElementById("content");
    return replace(document.getElementById("content"), content);
  }

  let pause = PAUSE / 2;
  for (let live; (live = document.querySelector("[data-live]")); ) {
    // The server itself waits for the query of an eager element.
    await sleep("eager" in live.dataset ? PAUSE / 2 : pause);
    if (document.hidden) continue;
    const began = performance.now();
    document.getElementById("stale").hidden = await refresh(live).then(() => true, () => false);
    pause = Math.min(Math.max(PAUSE, PAUSE_BY_COST * (performance.now() - began)), 30 * PAUSE);
  }
})();
