// A person's decisions on an alignment. The browser keeps each at once, and saves them all as the file that
// `ostend review` writes.

const PREDICATES = { equivalent: "skos:exactMatch", narrower: "skos:broadMatch", broader: "skos:narrowMatch" };
const decisionsByKey = new Map();

// The decisions on an entity that the run already holds. One that the browser kept is dropped once those change.
const stampOf = ({ alignment }, iri) =>
  alignment.rows.flatMap((row) => (row.decision && row.iri === iri ? [row.id + row.decision] : [])).join();

// `rows` has the decision on each row by its id, and `written` lists the expressions that were typed.
function decisionsOf(run) {
  const { key } = run;
  if (!decisionsByKey.has(key)) {
    let kept = { rows: {}, written: [] };
    try {
      kept = JSON.parse(localStorage.getItem(`ostend-${key}`)) ?? kept;
    } catch {
      // A browser may refuse storage to a file. The decisions then last until the page is closed.
    }
    const stands = ({ iri, stamp }) => stamp === stampOf(run, iri);
    const rows = Object.fromEntries(Object.entries(kept.rows).filter(([, entry]) => stands(entry)));
    decisionsByKey.set(key, { rows, written: kept.written.filter(stands) });
  }
  return decisionsByKey.get(key);
}

function decide(run, change) {
  change(decisionsOf(run));
  try {
    localStorage.setItem(`ostend-${run.key}`, JSON.stringify(decisionsOf(run)));
  } catch {
    onbeforeunload = (event) => event.preventDefault();
  }
  showDecisions();
}

const decisionOn = (run, row) => decisionsOf(run).rows[row.id]?.decision ?? row.decision;

// An element that `update` keeps in step with the decisions.
function following(element, update) {
  element.classList.add("follows");
  element.addEventListener("decided", () => update(element));
  update(element);
  return element;
}

function showDecisions() {
  for (const element of document.querySelectorAll(".follows")) element.dispatchEvent(new Event("decided"));
}

function decisionChip(run, row) {
  return following(html("span"), (holder) => {
    const decision = decisionOn(run, row);
    holder.replaceChildren(decision ? chip(`${decision} by you`) : row.doubtful ? chip("doubtful", "warn") : "");
  });
}

function decisionButtons(run, row) {
  function button(title, decision) {
    const onclick = () =>
      decide(run, ({ rows }) => {
        if (rows[row.id]?.decision === decision) delete rows[row.id];
        else rows[row.id] = { decision, iri: row.iri, stamp: stampOf(run, row.iri) };
      });
    return following(html(`button.${decision}`, { type: "button", onclick }, title), (element) =>
      element.setAttribute("aria-pressed", decisionOn(run, row)?.replace("written", "accepted") === decision),
    );
  }
  return html("p.actions", button("Accept", "accepted"), button("Reject", "rejected"));
}

function expressionForm(run, { title, iri, sssom }) {
  const relation = html(
    "select",
    { "aria-label": "Relation" },
    Object.keys(SYMBOLS).map((name) => html("option", { value: name }, `${SYMBOLS[name]} ${STANDINGS[name]}`)),
  );
  const label = `An expression for ${title}`;
  const text = html("input", { "aria-label": label, placeholder: "Your own expression, in Manchester syntax" });
  function onsubmit(event) {
    event.preventDefault();
    const typed = text.value.trim().replace(/\s+/g, " ");
    const subject = { iri, stamp: stampOf(run, iri), subject_id: sssom?.subject_id ?? iri, subject_label: title };
    if (typed) decide(run, ({ written }) => written.push({ ...subject, relation: relation.value, typed }));
    text.value = "";
  }
  const remove = (entry) => decide(run, ({ written }) => written.splice(written.indexOf(entry), 1));
  const draw = (entry) =>
    html(
      "li.actions",
      expression(`${title} ${SYMBOLS[entry.relation]} ${entry.typed}`),
      html("button", { type: "button", onclick: () => remove(entry) }, "Remove"),
    );
  const own = () => decisionsOf(run).written.filter((entry) => entry.iri === iri);
  return [
    following(html("ul.written"), (list) => list.replaceChildren(...own().map(draw))),
    html("form.actions", { onsubmit }, html("code", title), relation, text, html("button", "Add")),
  ];
}

// Later lines win, so what was decided on this page comes after what the run already had.
function decisionLines(run) {
  const { rows, written } = decisionsOf(run);
  const quoted = (cell) => (/["\t\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const line = (cells, denied) =>
    [
      cells.subject_id,
      cells.subject_label,
      cells.predicate_id,
      denied ? "Not" : "",
      cells.object_id,
      cells.object_label,
    ]
      .map(quoted)
      .concat("semapv:ManualMappingCuration")
      .join("\t");
  const decided = run.alignment.rows.filter((row) => decisionOn(run, row));
  decided.sort((a, b) => (a.id in rows) - (b.id in rows));
  const typedCells = ({ relation, typed }) => ({
    predicate_id: PREDICATES[relation],
    object_id: "expression:typed",
    object_label: typed,
  });
  return [
    ...decided.map((row) => line(row.sssom, decisionOn(run, row) === "rejected")),
    ...written.map((entry) => line({ ...entry, ...typedCells(entry) })),
  ];
}

function saveBar(run) {
  function save() {
    const text = [run.alignment.header.trimEnd(), ...decisionLines(run), ""].join("\n");
    const href = URL.createObjectURL(new Blob([text], { type: "text/tab-separated-values" }));
    html("a", { href, download: "decisions.sssom.tsv" }).click();
  }
  const button = html("button", { type: "button", onclick: save });
  const folder = run === index.directions[0] ? "RUN" : "RUN/reverse";
  const command = `ostend review ${folder} --decisions decisions.sssom.tsv`;
  const advice = html("span.detail", "Then apply them: ", html("code", command));
  return following(html("p.actions.save", button, advice), (bar) => {
    const count = decisionLines(run).length;
    bar.hidden = count === 0;
    button.textContent = `Save ${counted(count, "decision")}`;
  });
}

function reviewPage(run, back) {
  const rows = run.alignment.rows.filter((row) => row.doubtful).sort((a, b) => b.confidence - a.confidence);
  const draw = (row) => relationItem(run, row, expressionForm(run, row));
  const progress = following(html("p.subtitle", { role: "status" }), (line) => {
    line.textContent = `${number(rows.filter((row) => decisionOn(run, row)).length)} of ${number(rows.length)} decided`;
  });
  return html(
    "div",
    html("nav", html("a", { href: back }, "← All correspondences")),
    masthead("review", `Review: ${run.cast}`, progress),
    card("Doubtful rows", paged("ul.relations", rows, draw, 20), saveBar(run)),
  );
}
