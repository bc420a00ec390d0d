// Keeps the element with `data-live` fresh from that URL. Once it comes without one, the whole content is renewed.
(async () => {
  const PAUSE = 700;
  const PAUSE_BY_COST = 10;

  async function load(url) {
    const response = await fetch(url);
    if (response.status === 401) location.reload();
    if (!response.ok) throw new Error(response.statusText);
    return new DOMParser().parseFromString(await response.text(), "text/html");
  }

  // Focus and sideways scrolling carry over to the elements with the same ids.
  function replace(old, fresh) {
    if (old.isEqualNode(fresh)) return;
    const focused = old.contains(document.activeElement) && document.activeElement.id;
    const scrolled = [...old.querySelectorAll(".scroll[id]")].map((each) => [each.id, each.scrollLeft]);
    old.replaceWith(fresh);
    for (const [id, left] of scrolled) document.getElementById(id)?.scrollTo({ left });
    if (focused !== false) (document.getElementById(focused) ?? fresh).focus({ preventScroll: true });
  }

  async function refresh(live) {
    const fresh = (await load(live.dataset.live)).getElementById(live.id);
    if (fresh.dataset.live) replace(live, fresh);
    else replace(document.getElementById("content"), (await load(location.href)).getElementById("content"));
  }

  let pause = PAUSE / 2;
  for (let live; (live = document.querySelector("[data-live]")); ) {
    await new Promise((wake) => setTimeout(wake, pause));
    if (document.hidden) continue;
    const began = performance.now();
    document.getElementById("stale").hidden = await refresh(live).then(() => true, () => false);
    pause = Math.min(Math.max(PAUSE, PAUSE_BY_COST * (performance.now() - began)), 30 * PAUSE);
  }
})();
