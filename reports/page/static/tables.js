// A table that sorts, searches and filters all its rows, and draws only the first of them.

const ROWS_A_PAGE = 100;
const collator = new Intl.Collator("en", { numeric: true, sensitivity: "base" });

// A column has a `title` and a `value(row)` to sort by, and perhaps a `cell(row)`, `numeric` or `wide`.
// `text(row)` is what a search reads, and `filters` are pairs of a title and a test. Until the user chooses one,
// the first is in force, or during a search the one titled `searched`. `extraFilter(title)` gives further tests.
function dataTable({ name, rows, columns, text, filters = [], searched, extraFilter = () => null }) {
  const key = (part) => `${name.replaceAll(" ", "-")}.${part}`;
  let words = wordsOf(recall(key("search")));
  let sorted = rows;
  const haystacks = new Map();
  const body = html("tbody");
  const count = html("span.count", { role: "status" });
  const { controls, show } = pager(body, drawRow, ROWS_A_PAGE);

  function drawRow(row) {
    const cell = (column) =>
      html(`td${kindOf(column)}`, { "data-title": column.title }, (column.cell ?? column.value)(row));
    return html("tr", columns.map(cell));
  }

  function matches(row) {
    if (!haystacks.has(row)) haystacks.set(row, text(row).toLowerCase());
    return words.every((word) => haystacks.get(row).includes(word));
  }

  // A filter that is not one of the usual ones is listed after them, in place of the last such.
  function filterInForce() {
    const title = recall(key("filter")) || (words.length > 0 && searched);
    const extra = !filters.some(([usual]) => usual === title) && extraFilter(title);
    if (extra) select.options[filters.length] = html("option", title);
    const position = extra ? filters.length : filters.findIndex(([usual]) => usual === title);
    select.selectedIndex = Math.max(position, 0);
    return extra || filters[select.selectedIndex]?.[1];
  }

  function refresh() {
    const test = filterInForce();
    const found = sorted.filter((row) => (!test || test(row)) && (!words.length || matches(row)));
    count.textContent = `${number(found.length)} of ${number(rows.length)}`;
    show(found);
  }

  function sort() {
    const [title, sign] = [recall(key("sort")).slice(1), recall(key("sort"))[0] === "-" ? -1 : 1];
    const position = columns.findIndex((column) => column.title === title);
    if (position < 0) return;
    for (const other of headings) other.removeAttribute("aria-sort");
    headings[position].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const { value, numeric } = columns[position];
    const compare = numeric ? (a, b) => (a ?? -1) - (b ?? -1) : collator.compare;
    sorted = [...rows].sort((a, b) => sign * compare(value(a), value(b)));
  }

  function sortBy({ title, numeric }) {
    const [first, second] = numeric ? "-+" : "+-";
    remember(key("sort"), (recall(key("sort")) === first + title ? second : first) + title);
    sort();
    refresh();
  }

  const headings = columns.map((column) =>
    html(
      `th${kindOf(column)}`,
      { scope: "col" },
      html("button", { type: "button", onclick: () => sortBy(column) }, column.title),
    ),
  );

  const select = html(
    "select",
    { "aria-label": `Filter ${name}`, onchange: () => choose(select.selectedOptions[0].textContent) },
    filters.map(([title]) => html("option", title)),
  );
  function choose(title) {
    remember(key("filter"), title);
    refresh();
  }

  const search =
    text &&
    searchBox(`Search ${name}`, key("search"), (typed) => {
      words = typed;
      refresh();
    });
  sort();
  refresh();
  const element = html(
    "div",
    text && html("div.toolbar", search, filters.length > 0 && select, count),
    html(
      `table.data${columns.some((column) => column.wide) ? ".stacked" : ""}`,
      { "aria-label": name },
      html("thead", html("tr", headings)),
      body,
    ),
    controls,
  );
  return { element, choose, select };
}

const kindOf = (column) => (column.numeric ? ".numeric" : column.wide ? ".wide" : "");

function countColumn(title, value) {
  return { title, value, numeric: true, cell: (row) => number(value(row)) };
}

function shareColumn(title, value, digits = 2) {
  const cell = (row) =>
    value(row) !== null && html("span.meter", { style: { "--share": value(row) } }, value(row).toFixed(digits));
  return { title, value, numeric: true, cell };
}
