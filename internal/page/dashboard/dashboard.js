
// Narrows the page to what a search finds, and opens the record that a link leads to.
addEventListener("DOMContentLoaded", () => {
  const MOST_HIGHLIGHTED = 200;
  const query = byId("query");
  if (!query) return;
  const items = [...document.querySelectorAll(".item")];
  let texts;
  let openedBySearch = [];

  function search() {
    texts ??= items.map((item) => folded(item.textContent));
    const words = wordsOf(query.value);
    const searching = words.length > 0;
    items.forEach((item, i) => setHidden(item, !words.every((word) => texts[i].includes(word))));
    const matches = searching ? items.filter((item) => !item.hidden) : [];
    for (const group of document.querySelectorAll(".group, main .summary")) {
      setHidden(group, searching && !group.querySelector(".item:not([hidden])"));
    }
    openedBySearch.forEach((fold) => (fold.open = false));
    openedBySearch = matches.flatMap(unfold);
    clearHighlights();
    for (const item of matches.slice(0, MOST_HIGHLIGHTED)) openedBySearch.push(...highlight(item, words).flatMap(unfold));
    document.body.classList.toggle("searching", searching);
    byId("matches").textContent = searching ? `${matches.length} found` : "";
  }

  function openRecord(id) {
    const record = byId(id);
    if (!record?.matches(".record")) return;
    if (record.hidden) {
      query.value = "";
      search();
    }
    unfold(record.querySelector("summary"));
    record.scrollIntoView({ block: "center" });
  }

  query.oninput = search;
  addEventListener("hashchange", () => openRecord(location.hash.slice(1)));
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === query) return;
    event.preventDefault();
    query.focus();
  });
  openRecord(location.hash.slice(1));
});
