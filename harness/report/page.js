"use strict";

// The page can be read without this script. It adds the buttons, the filters, and links that open their cards.

for (const box of document.querySelectorAll(".copy")) {
  const text = box.querySelector("pre");
  const button = box.appendChild(document.createElement("button"));
  button.textContent = "Copy";
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text.textContent);
      button.textContent = "Copied";
    } catch {
      // A page served over plain HTTP has no clipboard object.
      getSelection().selectAllChildren(text);
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
}

for (const figure of document.querySelectorAll("figure")) {
  const button = figure.querySelector("figcaption").appendChild(document.createElement("button"));
  button.textContent = "Enlarge";
  button.onclick = () => {
    button.textContent = figure.parentElement.classList.toggle("enlarged") ? "Shrink" : "Enlarge";
    figure.scrollIntoView({ block: "nearest" });
  };
}

for (const list of document.querySelectorAll(".cards")) {
  const cards = [...list.querySelectorAll(".card, .row")];
  const bar = Object.assign(document.createElement("div"), { className: "filter" });
  const input = bar.appendChild(document.createElement("input"));
  const count = bar.appendChild(document.createElement("output"));
  Object.assign(input, { type: "search", placeholder: "Filter by status, oracle, pass or name", ariaLabel: "Filter" });
  const textOf = (part) => [...part.childNodes].map((node) => node.textContent).join(" ");
  const wordsOf = (card) =>
    (card.matches(".row") ? [card] : [...card.querySelectorAll(":scope > summary, .test > :first-child")])
      .map(textOf).join(" ").toLowerCase();
  let words;
  input.oninput = () => {
    words ??= cards.map(wordsOf);
    const wanted = input.value.toLowerCase().split(/\s+/);
    cards.forEach((card, n) => (card.hidden = !wanted.every((word) => words[n].includes(word))));
    for (const fold of list.querySelectorAll(".fold")) fold.open = input.value !== "";
    count.value = input.value ? `${cards.filter((card) => !card.hidden).length} of ${cards.length}` : "";
  };
  list.before(bar);
}

for (const link of document.querySelectorAll("a[data-filter]"))
  link.onclick = () => {
    const input = document.querySelector("#findings input");
    input.value = link.dataset.filter;
    input.oninput();
  };

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target?.matches(".card")) return;
  target.hidden = false;
  for (let part = target; part; part = part.parentElement.closest("details")) part.open = true;
  target.scrollIntoView();
}
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => reveal(event.target.closest("a[href^='#']")?.hash ?? ""));
reveal(location.hash);
