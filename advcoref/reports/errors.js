"use strict";
// Only one document is in the page at a time. Its rows come marked and escaped from error_page.py.
const byId = (id) => document.getElementById(id);
const filters = byId("filters").elements;
const text = byId("text");
const views = [byId("left"), byId("right")];
const LONG = 300; // rows, past which the browser lays out only those in sight

const documents = JSON.parse(byId("data").textContent);
for (const doc of documents) {
  doc.errors = doc.errors.map(([side, mention, cause, kind, distance, inBoth, explanation]) =>
    ({ side, mention, cause, kind, distance, maker: inBoth ? "both" : `${side} only`, explanation }));
}
let listed = []; // the documents that pass the filters, in order
let shown = null;
let sides = [[], []]; // the mentions on each, as { id, chain, pieces, errors, side }
let steps = []; // the mentions that have errors in sight, in reading order
let step = -1;
const mentionOf = new WeakMap(); // by its <mark>

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function listDocuments() {
  const active = ["cause", "kind", "distance", "maker"].filter((name) => filters[name].value);
  const order = byId("order").value;
  for (const doc of documents) {
    doc.matching = doc.errors.filter((error) => active.every((name) => error[name] === filters[name].value));
  }
  listed = documents
    .filter((doc) => [doc.genre, ""].includes(filters.genre.value) && (doc.matching.length || !active.length))
    .sort((a, b) => b.costs[order] - a.costs[order]);
  const labels = document.createDocumentFragment();
  for (const doc of listed) {
    doc.radio = Object.assign(element("input"), { type: "radio", name: "document", onchange: () => show(doc) });
    const cells = [doc.key, doc.matching.length, doc.costs[order].toFixed(2)].map((cell) => element("span", cell));
    labels.append(Object.assign(element("label", doc.radio, ...cells), { title: doc.key }));
  }
  byId("documents").replaceChildren(labels);
  show(listed.includes(shown) ? shown : listed[0]);
}

function show(doc) {
  [shown, step] = [doc, -1];
  byId("key").textContent = doc ? doc.key : "";
  const [left, right] = views.map((view) => (doc ? doc.views[view.value] : []));
  text.innerHTML = left.map((row, n) => `<div class="passage"><p>${row}</p><p>${right[n]}</p></div>`).join("");
  text.classList.toggle("long", left.length > LONG);
  text.scrollTop = 0;
  sides = views.map(readSide);
  steps = [...new Set([...text.querySelectorAll("small")].map((tag) => mentionOf.get(tag.parentElement)))];
  for (const row of text.children) row.hidden = filters.brief.checked && !row.querySelector("small");
  for (const mentions of sides) setTabStop(mentions.find(isInSight));
  if (doc) {
    const [label, list] = [doc.radio.parentElement, byId("documents")];
    doc.radio.checked = true;
    list.scrollTop = Math.max(Math.min(list.scrollTop, label.offsetTop), label.offsetTop + label.offsetHeight - list.clientHeight);
  }
  choose(null);
}

// A mention that crosses another, or the end of a row, is in several pieces. The last has its chain's number.
function readSide(view, side) {
  const mentions = new Map();
  for (const mark of text.querySelectorAll(`p:nth-child(${side + 1}) mark`)) {
    const id = Number(mark.dataset.m);
    if (!mentions.has(id)) mentions.set(id, { id, side, pieces: [], errors: [] });
    const mention = mentions.get(id);
    mention.pieces.push(mark);
    mention.chain = mark.querySelector(":scope > sub")?.textContent;
    mentionOf.set(mark, mention);
    mark.tabIndex = -1;
  }
  for (const error of shown?.matching ?? []) {
    if (error.side !== Number(view.value)) continue;
    const mention = mentions.get(error.mention);
    mention.errors.push(error);
    mention.pieces.at(-1).append(element("small", error.cause));
  }
  return [...mentions.values()];
}

const isInSight = (mention) => !mention.pieces[0].closest(".passage").hidden;

function setTabStop(mention) {
  for (const other of mention ? sides[mention.side] : []) other.pieces[0].tabIndex = other === mention ? 0 : -1;
}

// On each side, lights the chain that holds this mention there, or else the chain of the same number.
function choose(chosen) {
  for (const mentions of sides) {
    const twin = mentions.find((mention) => mention.id === chosen?.id);
    const chain = (twin ?? chosen)?.chain;
    for (const mention of mentions) {
      for (const mark of mention.pieces) {
        mark.classList.toggle("lit", mention.chain === chain);
        mark.classList.toggle("chosen", mention === twin);
      }
    }
  }
  if (steps.includes(chosen)) step = steps.indexOf(chosen);
  setTabStop(chosen);
  byId("status").textContent = chosen ? describe(chosen) : summary();
}

function summary() {
  const errors = listed.reduce((sum, doc) => sum + doc.matching.length, 0);
  if (!shown) return "No error passes these filters.";
  return `${errors.toLocaleString("en")} error(s) in ${listed.length.toLocaleString("en")} document(s), and ` +
    `${shown.matching.length.toLocaleString("en")} in this one. Select a mention to light its chain on both sides.`;
}

function describe(mention) {
  const name = views[mention.side].selectedOptions[0].text;
  const causes = mention.errors.map((error) => error.cause).join(", ");
  const explanations = new Set(mention.errors.map((error) => error.explanation));
  return `${name}, chain ${mention.chain}` + (causes && `, ${causes}: ${[...explanations].join(" ")}`);
}

function goTo(mention) {
  if (!mention) return;
  mention.pieces[0].focus({ preventScroll: true });
  choose(mention);
  const offset = mention.pieces[0].getBoundingClientRect().top - text.getBoundingClientRect().top;
  if (offset < 20 || offset > text.clientHeight - 60) text.scrollTop += offset - text.clientHeight / 3;
  byId("reader").scrollIntoView({ block: "nearest" });
}

// Past a document's last error it goes on in the next document that has one.
function stepBy(direction) {
  if (steps[step + direction]) return goTo(steps[step + direction]);
  const inSight = (error) => views.some((view) => error.side === Number(view.value));
  const others = direction > 0 ? listed.slice(listed.indexOf(shown) + 1) : listed.slice(0, listed.indexOf(shown)).reverse();
  const next = others.find((doc) => doc.matching.some(inSight));
  if (!next) return;
  show(next);
  goTo(steps.at(direction > 0 ? 0 : -1));
}

text.addEventListener("focusin", ({ target }) => mentionOf.has(target) && choose(mentionOf.get(target)));
text.addEventListener("click", ({ target }) => choose(mentionOf.get(target.closest("mark")) ?? null));
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  const mention = mentionOf.get(event.target);
  const move = { ArrowRight: 1, ArrowLeft: -1, ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (mention && move) {
    const isAlongChain = event.key === "ArrowDown" || event.key === "ArrowUp";
    const reachable = sides[mention.side].filter((other) => isInSight(other) && (!isAlongChain || other.chain === mention.chain));
    goTo(reachable[reachable.indexOf(mention) + move]);
  } else if (event.key === "n" || event.key === "p") stepBy(event.key === "n" ? 1 : -1);
  else if (event.key === "Escape") choose(null);
  else return;
  event.preventDefault();
});
byId("next").addEventListener("click", () => stepBy(1));
byId("previous").addEventListener("click", () => stepBy(-1));
byId("filters").addEventListener("change", listDocuments);
byId("order").addEventListener("change", () => {
  shown = null;
  listDocuments();
});
for (const view of views) view.addEventListener("change", () => show(shown));
listDocuments();
