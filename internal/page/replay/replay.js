
// Chooses among what the page already holds. Nothing here works out any state.
addEventListener("DOMContentLoaded", () => {
  const MOST_SHOWN = 8;
  const MOST_HIGHLIGHTED = 200;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const rows = all(".event");
  const places = new Map(rows.map((row, i) => [row.id, i]));
  const linkOf = (row) => row.firstElementChild;
  const panel = byId("panel");
  const scrub = byId("scrub");
  const lists = all(".standing").map((section) => ({
    section,
    button: section.querySelector("button"),
    items: [...section.querySelectorAll("li")].map((li) => ({ li, from: +li.dataset.from, to: +li.dataset.to })),
    whole: false,
  }));
  let chosen = rows.length - 1;
  // Until an event is chosen the panel shows the end, and the keys that lead on begin at the top.
  let hasChosen = false;
  let words = [];

  // The panel

  function showList(list) {
    let standing = 0;
    for (const { li, from, to } of list.items) {
      const stands = from <= chosen && chosen < to;
      setHidden(li, !stands || (++standing > MOST_SHOWN && !list.whole));
    }
    list.section.hidden = standing === 0;
    list.button.hidden = standing <= MOST_SHOWN;
    list.button.textContent = list.whole ? "Show fewer" : `Show ${standing - MOST_SHOWN} more`;
  }

  function showEvent(row) {
    const copy = row.cloneNode(true);
    copy.querySelector(".diff")?.remove();
    const parts = [":scope > a > .tag", "small", ".answers", ".words, a > .text", ".more"];
    byId("chosen").dataset.tone = row.matches(".failed") ? "failed" : row.dataset.tone;
    byId("chosen").replaceChildren(...parts.map((part) => copy.querySelector(part)).filter(Boolean));
    byId("diff").replaceChildren(...describeCode(row));
    byId("code").hidden = !byId("diff").hasChildNodes();
    highlight(byId("chosen"), words);
    highlight(byId("diff"), words);
  }

  // describeCode speaks of the snapshot that the command with --worktree restores, which is the newest so far.
  function describeCode(row) {
    const note = (textContent) => make("p", { className: "note", textContent });
    const pointer = (words, target) => {
      const sentence = note(words);
      sentence.append(make("a", { href: `#${target.id}`, textContent: target.id }), ".");
      return sentence;
    };
    const before = (wanted) => rows.findLast((other, i) => i <= chosen && wanted(other.dataset));
    if (row.dataset.diff) {
      const diff = byId(row.dataset.diff).cloneNode(true);
      diff.removeAttribute("id");
      return [diff];
    }
    const last = before(({ diff, code }) => diff || code === "edited");
    const restored = before(({ diff, code }) => diff || code === "same");
    if (!last) return [];
    if (last.dataset.diff || rows.indexOf(restored) > rows.indexOf(last)) {
      return [pointer(row.dataset.code === "same" ? "As at the previous snapshot. It last changed at " : "It last changed at ", last)];
    }
    const edited = last === row ? note("The code was edited here. No snapshot shows the lines.") : pointer("No snapshot shows the edit at ", last);
    return restored ? [edited, pointer("With --worktree, the command below gives the code from before it, at ", restored)] : [edited];
  }

  function show(index) {
    rows[chosen].removeAttribute("aria-current");
    chosen = index;
    const row = rows[chosen];
    row.setAttribute("aria-current", "true");
    byId("notice").hidden = true;
    byId("panel-heading").textContent = `How things stood at ${row.id}`;
    byId("command").textContent = `stateport continue ${byId("port").textContent} --from ${row.id}`;
    byId("copy").textContent = "Copy";
    byId("cursor").style.setProperty("--at", chosen);
    scrub.value = chosen;
    scrub.setAttribute("aria-valuetext", `${row.id}, ${row.dataset.tone}`);
    showEvent(row);
    lists.forEach(showList);
    byId("capsule").hidden = chosen !== rows.length - 1;
    byId("details").scrollTop = 0;
    keepReachable();
  }

  // Choosing

  // With no block, the page stays where it is.
  function choose(index, block = "nearest") {
    const row = rows[index];
    if (!row) return;
    if (row.hidden) clearFilters();
    unfold(row);
    show(index);
    hasChosen = true;
    panel.classList.add("raised");
    if (byId("events").contains(document.activeElement)) linkOf(row).focus({ preventScroll: true });
    if (block) bringIntoView(row, block);
    history.replaceState(null, "", `#${row.id}`);
  }

  function bringIntoView(row, block) {
    const controls = byId("controls");
    const covered = getComputedStyle(controls).position === "sticky" ? controls.offsetHeight : 0;
    const target = row.querySelector(".words mark") ?? linkOf(row);
    // The row needs the margin too: while the page loads, the browser scrolls to it by itself.
    row.style.scrollMarginTop = target.style.scrollMarginTop = `${covered + 24}px`;
    target.scrollIntoView({ block });
  }

  const start = (direction) => (hasChosen || direction < 0 ? chosen : -1);

  function step(direction, from = start(direction)) {
    let index = from + direction;
    while (rows[index] && (rows[index].hidden || (!hasChosen && rows[index].matches(".title")))) index += direction;
    choose(index);
  }

  function stepTurn(direction) {
    let index = start(direction) + direction;
    while (rows[index] && (rows[index].hidden || !rows[index].matches(".turn"))) index += direction;
    choose(index, "start");
  }

  // find takes an event id, a short id or a whole UID, and returns an index or -1.
  function find(name) {
    const number = /^evt-(\d+)$/i.exec(name)?.[1];
    if (number) return places.get(`evt-${String(+number).padStart(4, "0")}`) ?? -1;
    const short = name.toLowerCase().slice(-6);
    return rows.findIndex((row) => row.querySelector("samp").textContent.trim() === short);
  }

  function followAddress() {
    const name = location.hash.slice(1);
    const index = find(name);
    if (index >= 0) return choose(index, "start");
    if (name === "capsule") return showCapsule();
    if (!name) return;
    byId("notice").textContent = `This port has no event “${name}”. Its events are ${rows[0].id} to ${rows.at(-1).id}.`;
    byId("notice").hidden = false;
    panel.classList.remove("raised");
    scrollTo(0, 0);
  }

  function showCapsule() {
    show(rows.length - 1);
    panel.classList.add("raised");
    byId("details").scrollTop = byId("capsule").offsetTop - byId("details").offsetTop;
  }

  function lowerPanel() {
    panel.classList.remove("raised");
    bringIntoView(rows[chosen], "nearest");
  }

  // The timeline is one stop for Tab, and the arrow keys move within it.
  let stop;
  function keepReachable() {
    if (stop) stop.tabIndex = -1;
    const reachable = (row) => !row.hidden && !row.closest("details:not([open]), .title:not([aria-current])");
    const row = reachable(rows[chosen]) ? rows[chosen] : rows.find(reachable);
    stop = row && linkOf(row);
    if (stop) stop.tabIndex = 0;
  }

  // Filtering

  const [query, type, author, onlyFailed] = ["query", "type", "author", "only-failed"].map(byId);
  let searchable;
  let found;
  let openedByFilter = [];

  function readRows() {
    const diffs = new Map(all("#events .diff").map((diff) => [diff.id, folded(diff.textContent)]));
    return rows.map((row) => ({
      texts: [folded(row.textContent), diffs.get(row.dataset.diff) ?? ""],
      author: row.querySelector("cite").textContent,
    }));
  }

  function isWanted(row, i) {
    return (
      (!type.value || row.dataset.tone === type.value) &&
      (!author.value || searchable[i].author === author.value) &&
      (!onlyFailed.checked || row.matches(".failed")) &&
      words.every((word) => searchable[i].texts.some((text) => text.includes(word)))
    );
  }

  function filter() {
    searchable ??= readRows();
    words = wordsOf(query.value);
    const filtering = Boolean(words.length || type.value || author.value || onlyFailed.checked);
    rows.forEach((row, i) => setHidden(row, !isWanted(row, i)));
    const matches = rows.filter((row) => !row.hidden);

    openedByFilter.forEach((fold) => (fold.open = false));
    openedByFilter = filtering ? matches.flatMap(unfold) : [];
    clearHighlights();
    for (const row of matches.slice(0, MOST_HIGHLIGHTED)) openedByFilter.push(...highlight(row, words).flatMap(unfold));
    hideEmptyGroups(filtering);
    byId("events").classList.toggle("filtered", filtering);
    byId("matches").textContent = filtering ? `${matches.length} of ${rows.length} events` : "";
    show(chosen);
  }

  function hideEmptyGroups(filtering) {
    const isEmpty = (group) => filtering && !group.querySelector(".event:not([hidden])");
    all(".steps, .chunk").forEach((group) => setHidden(group, isEmpty(group)));
    let dayHasRows = false;
    for (const part of all(".day, .chunk").reverse()) {
      const isDay = part.matches(".day");
      if (isDay) setHidden(part, !dayHasRows);
      dayHasRows = !isDay && (dayHasRows || !part.hidden);
    }
  }

  function isOnScreen(row) {
    return !row.hidden && row.getBoundingClientRect().bottom > Math.max(0, byId("controls").getBoundingClientRect().bottom);
  }

  function clearFilters() {
    query.value = type.value = author.value = "";
    onlyFailed.checked = false;
    filter();
  }

  // Input

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const anywhere = { j: () => step(1), k: () => step(-1), n: () => stepTurn(1), p: () => stepTurn(-1), "/": () => query.focus(), Escape: lowerPanel };
    const inTimeline = { ArrowDown: anywhere.j, ArrowUp: anywhere.k, Home: () => step(1, -1), End: () => step(-1, rows.length) };
    const inSearch = { Enter: () => (step(1, -1), stop?.focus({ preventScroll: true })) };
    let keys = anywhere;
    if (event.target === query) keys = inSearch;
    else if (event.target.matches("select")) keys = {};
    else if (event.target.closest("#events") && !event.target.matches("pre")) keys = { ...anywhere, ...inTimeline };
    if (Object.hasOwn(keys, event.key) && !event.isComposing) {
      event.preventDefault();
      keys[event.key]();
    }
  }

  function onClick(event) {
    const link = event.target.closest("a[href^='#evt-']");
    const message = event.target.closest(".speech");
    if (event.target.matches(".expand")) {
      const expanded = message.classList.toggle("expanded");
      event.target.ariaExpanded = expanded;
      event.target.textContent = expanded ? "Show less" : "Show all";
      if (!expanded) event.target.scrollIntoView({ block: "nearest" });
    } else if (event.target.matches("a[href='#capsule']")) {
      event.preventDefault();
      showCapsule();
    } else if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
      event.preventDefault();
      choose(places.get(link.hash.slice(1)));
    } else if (message && !link && getSelection().isCollapsed) {
      choose(places.get(message.id), null);
    }
  }

  for (const list of lists) {
    list.button.onclick = () => {
      list.whole = !list.whole;
      showList(list);
    };
  }
  byId("filters").oninput = () => {
    const shown = () => rows.filter((row) => !row.hidden);
    const before = shown().length;
    const looked = hasChosen && !rows[chosen].hidden ? rows[chosen] : (found ?? rows.find(isOnScreen));
    filter();
    // What was found stays in view while the filter is loosened, letter by letter or at once.
    if (shown().length > before) found = looked;
    if (shown().length < before || found?.hidden) found = undefined;
    const target = found ?? shown()[0];
    const isOver = shown().length === rows.length && found;
    if (found) unfold(found);
    // The page stays where it is if moving would take the search box out of view.
    if (target && (isOver || getComputedStyle(byId("controls")).position === "sticky")) bringIntoView(target, found ? "center" : "nearest");
  };
  byId("earlier").onclick = () => step(-1);
  byId("later").onclick = () => step(1);
  byId("close").onclick = lowerPanel;
  // The page moves only when the strip is let go, or it would move away from under the pointer.
  scrub.oninput = () => show(+scrub.value);
  scrub.onchange = () => choose(+scrub.value, "start");
  // A tap beside the thumb does not move a slider in every browser.
  scrub.onclick = ({ clientX, detail }) => {
    const { left, width } = scrub.parentElement.getBoundingClientRect();
    if (detail) choose(Math.max(0, Math.min(rows.length - 1, Math.floor(((clientX - left) / width) * rows.length))), "start");
  };
  addEventListener("keydown", onKey);
  addEventListener("click", onClick);
  addEventListener("hashchange", followAddress);

  // A linked worktree's dashboard names its folder, so that the way back leads to it.
  const origin = /^\?from=(dashboard-[\w-]+)$/.exec(location.search)?.[1];
  if (origin) byId("dashboard")?.setAttribute("href", `../${origin}/dashboard.html`);

  scrub.max = rows.length - 1;
  byId("strip").style.setProperty("--events", rows.length);
  rows.forEach((row) => (linkOf(row).tabIndex = -1));
  show(chosen);
  document.documentElement.classList.add("ready");
  followAddress();
});
