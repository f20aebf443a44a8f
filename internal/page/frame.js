// What the pages' scripts share. Nothing on any page makes markup from text.
"use strict";

document.documentElement.classList.add("js");

const byId = (id) => document.getElementById(id);

// folded is a text without the differences that a search ignores.
const folded = (text) => text.normalize("NFKC").toLowerCase();
const wordsOf = (query) => folded(query).split(/\s+/).filter(Boolean);

function setHidden(element, hidden) {
  if (element.hidden !== hidden) element.hidden = hidden;
}

// unfold opens every <details> around an element, and returns those that were closed.
function unfold(element) {
  const opened = [];
  for (let fold = element.parentElement.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    if (!fold.open) opened.push(fold);
    fold.open = true;
  }
  return opened;
}

// highlight wraps each of the words inside an element in a <mark>, and returns the marks.
function highlight(element, words) {
  if (words.length === 0) return [];
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|"), "giu");
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  return texts
    .filter((text) => !text.parentElement.closest("svg, button, mark"))
    .flatMap((text) =>
      [...text.data.matchAll(pattern)].reverse().map((match) => {
        const found = text.splitText(match.index);
        found.splitText(match[0].length);
        const mark = document.createElement("mark");
        found.replaceWith(mark);
        mark.append(found);
        return mark;
      }),
    );
}

function clearHighlights() {
  const parents = new Set();
  for (const mark of document.querySelectorAll("mark")) {
    parents.add(mark.parentNode);
    mark.replaceWith(...mark.childNodes);
  }
  parents.forEach((parent) => parent.normalize());
}

// A button with the class "copy" copies the element before it.
addEventListener("click", async ({ target: button }) => {
  if (!button.matches("button.copy")) return;
  const source = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(source);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 3000);
});
