// The building blocks. Text from a run reaches the page only as text nodes and attribute values.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style")
      for (const [key, setting] of Object.entries(value)) element.style.setProperty(key, setting);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

// html("p.note", {title: "…"}, "text", child); the attributes may be left out, and so are false children.
function html(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const element = filled(document.createElement(tag), attributes, rest);
  element.classList.add(...classes);
  return element;
}

const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const stored = (id) => JSON.parse(document.getElementById(id).textContent);
const numerals = new Intl.NumberFormat("en");
const number = (value) => numerals.format(value);
const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
const percent = (share) => `${+(share * 100).toFixed(1)}%`;
const note = (...text) => html("p.note", text);
const chip = (text, tone = "plain") => html(`span.chip.${tone}`, text);

// Individuals go by number. Each has a short name and a full one, which is empty where the two are the same.
let nameRows = null;
const allNames = () => (nameRows ??= stored("names"));
const nameChip = (name, tone) => html(`li.chip.${tone}`, { title: allNames()[name][1] || null }, allNames()[name][0]);

const GOOD_STATUSES = ["agreed", "known", "fitted", "aligned"];
const statusChip = (status) => chip(status, GOOD_STATUSES.includes(status) ? "good" : "warn");

const KEYWORDS = /^(?:and|or|not|some|only|value|min|max|exactly|inverse|Self|o|from|to)$/;
const WORDS = /('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s()]+)/;

const coloured = (text) =>
  text.split(WORDS).map((word) => (KEYWORDS.test(word) ? html("span.keyword", word) : word));
const expression = (text) => html("code", coloured(text));

function card(title, ...content) {
  return html("section.card", { "aria-label": title }, html("h2", title), content);
}

const outcomeCard = (...content) => html("section.card.outcome", { "aria-label": "Outcome" }, content);

function masthead(command, title, ...below) {
  return html(
    "header",
    html("p.eyebrow", html("b", "ostend"), ` ${command}`),
    html("h1", { tabindex: -1 }, title),
    below,
  );
}

// Pairs of a name and a value, without those that have no value.
function pairs(selector, entries) {
  const present = entries.filter(([, value]) => value || value === 0);
  return html(
    selector,
    present.map(([name, value]) => html("div", html("dt", name), html("dd", value))),
  );
}

// A <details> whose content is built when it is first opened.
function disclosure(selector, summary, content) {
  const details = html(selector, html("summary", summary));
  details.addEventListener("toggle", () => details.append(html("div.content", content())), { once: true });
  return details;
}

// Draws items into `list` a page at a time. Gives the controls, which go below the list, and `show(items)`.
function pager(list, draw, size) {
  let items = [];
  let drawn = 0;
  const more = html("button", { type: "button", onclick: () => focusOn(extend()) });
  const controls = html("p.more", more);
  function extend() {
    const page = items.slice(drawn, drawn + size).map((item, offset) => draw(item, drawn + offset));
    drawn += page.length;
    list.append(...page);
    controls.hidden = drawn === items.length;
    more.textContent = `Show ${number(Math.min(size, items.length - drawn))} more of ${number(items.length - drawn)}`;
    return page[0];
  }
  function show(next) {
    [items, drawn] = [next, 0];
    list.replaceChildren();
    extend();
  }
  return { controls, show };
}

function paged(selector, items, draw, size) {
  const list = html(selector);
  const { controls, show } = pager(list, draw, size);
  show(items);
  return [list, controls];
}

function focusOn(element) {
  element.tabIndex = -1;
  element.focus();
}

const wordsOf = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);

// Its text is kept in the address, under `key`.
function searchBox(label, key, onSearch) {
  function oninput({ target }) {
    remember(key, target.value);
    onSearch(wordsOf(target.value));
  }
  return html("input", { type: "search", placeholder: label, "aria-label": label, value: recall(key), oninput });
}

function aboutCard(run) {
  const facts = [...run.facts, ["disclosed", run.disclosed]];
  return card(
    "About this run",
    pairs("dl.facts", facts),
    run.notes.map((text) => note(`Note: ${text}`)),
  );
}
