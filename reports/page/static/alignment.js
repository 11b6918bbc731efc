// An alignment: its rows, and a view for each of the teacher's entities. With no rows yet, it lists the lessons.

const SYMBOLS = { equivalent: "≡", narrower: "⊑", broader: "⊒" };
const STANDINGS = {
  equivalent: "the same as",
  narrower: "narrower than",
  broader: "broader than",
  overlapping: "overlaps",
};
const relationChip = (relation) =>
  chip(`${SYMBOLS[relation]} ${relation}`, relation === "equivalent" ? "good" : "plain");

const subjectColumn = {
  title: "Teacher's",
  value: (row) => row.title,
  cell: (row) => [
    html("a", { href: `#lesson-${row.anchor ?? row.number}`, title: row.iri }, row.title),
    row.kind && row.kind !== "class" && html("span.detail", row.kind),
  ],
};

// A figure from a sample comes with its lower bound.
const bounded = (share, bound) =>
  bound == null ? share?.toFixed(2) : `${share.toFixed(2)} (≥${(Math.floor(bound * 100) / 100).toFixed(2)})`;

function alignmentPage(run, directions) {
  const { alignment, lessons } = run;
  const turn = (other, position) =>
    html(
      "a",
      { href: position ? `#direction-${position}` : "#", "aria-current": other === run && "page" },
      other.cast,
    );
  return html(
    "div",
    directions.length > 1 && html("nav", directions.map(turn)),
    masthead(run.command, run.cast),
    overviewCard(run, `#review-${directions.indexOf(run)}`),
    alignment
      ? card("Correspondences", rowTable(run, true))
      : lessons.length > 0 && card("Lessons", lessonTable(run)),
    alignment?.rows.some((row) => !row.accepted) && card("Rejected", rowTable(run, false)),
    alignment?.untaught.length > 0 && card("Without a correspondence", untaughtTable(alignment.untaught)),
    run.outline.length > 0 &&
      card(
        "What the teacher told",
        disclosure("details", counted(run.outline.length, "entity", "entities"), () => outlineTable(run)),
      ),
    html(
      "div.columns.top",
      run.exchanges.length > 0 && card("Dialogue", sequenceDiagram(run.exchanges)),
      aboutCard(run),
    ),
  );
}

function staleNote(stale) {
  const said = (row) => `${row.source_label} ${SYMBOLS[row.relation]} ${row.definition}`;
  const proposed = stale.proposed.length ? ` Decide on ${stale.proposed.map(said).join(" or ")} instead.` : "";
  return note(`Stale: ${said(stale)} was ${stale.verdict}, and the ${stale.side}'s term is ${stale.cause}.${proposed}`);
}

function overviewCard(run, review) {
  const { alignment, lessons } = run;
  const rows = (test) => alignment && number(alignment.rows.filter(test).length);
  const withRelation = (relation) => rows((row) => row.accepted && row.relation === relation);
  const doubtful = alignment?.rows.filter((row) => row.doubtful).length;
  return outcomeCard(
    html(
      "p",
      alignment ? statusChip(alignment.status) : run.finished ? chip("finished") : statusChip("unfinished"),
    ),
    pairs("dl.figures", [
      ["lessons", lessons.length > 0 && number(lessons.length)],
      ...Object.keys(SYMBOLS).map((relation) => [relation, withRelation(relation)]),
      ["rejected", alignment?.header && rows((row) => !row.accepted)],
      ["shared individuals", Number.isInteger(alignment?.shared) && number(alignment.shared)],
      ["labels", number(alignment?.labels ?? lessons.reduce((total, lesson) => total + lesson.labels, 0))],
      ["seconds", run.seconds?.toFixed(1)],
    ]),
    (doubtful > 0 || alignment?.rows.some((row) => row.decision)) &&
      html("p", html("a", { href: review }, `Review ${doubtful ? counted(doubtful, "doubtful row") : "again"}`)),
    alignment?.stale.map(staleNote),
    alignment?.header && saveBar(run),
    !run.has_trace && note("This is the teacher's side, which never sees a definition."),
    run.timed_out && note("The time limit was reached."),
  );
}

function rowTable(run, accepted) {
  const rows = run.alignment.rows.filter((row) => row.accepted === accepted);
  const learners = (row) => [
    expression(row.definition),
    " ",
    decisionChip(run, row),
    row.ties.length > 0 && html("span.detail", `ties with ${row.ties.join(", ")}`),
    row.reason && html("span.detail", row.reason),
    row.evidence.length > 0 && html("span.detail", `rests on ${row.evidence.join(", ")}`),
  ];
  const measured = rows.some((row) => row.precision !== null);
  const relation = (row) =>
    accepted ? relationChip(row.relation) : chip(`${SYMBOLS[row.relation]} ${row.relation}`);
  const table = dataTable({
    name: accepted ? "correspondences" : "rejected rows",
    rows,
    columns: [
      subjectColumn,
      { title: "Relation", value: (row) => row.relation, cell: relation },
      { title: "Learner's", wide: true, value: (row) => row.definition, cell: learners },
      countColumn("Support", (row) => row.support),
      measured && { ...shareColumn("Precision", (row) => row.precision), cell: (row) => bounded(row.precision, row.precision_bound) },
      measured && { ...shareColumn("Recall", (row) => row.recall), cell: (row) => bounded(row.recall, row.recall_bound) },
      shareColumn("Confidence", (row) => row.confidence),
    ].filter(Boolean),
    text: (row) =>
      [row.title, row.iri, SYMBOLS[row.relation], row.relation, row.definition, row.reason, ...row.ties].join(" "),
    filters: [
      ["All", () => true],
      ["Equivalences", (row) => row.relation === "equivalent"],
      ["Narrower or broader", (row) => row.relation !== "equivalent"],
      ["Classes", (row) => row.kind === "class"],
      ["Properties", (row) => row.kind !== "class"],
      run.alignment.header && ["Doubtful", (row) => row.doubtful],
    ].filter(Boolean),
  });
  const legend = note(
    "⊑ means that the teacher's is the narrower of the two. Support counts the shared individuals in both.",
    measured && " Precision is their share of the learner's side, and recall of the teacher's.",
  );
  return [table.element, accepted && legend, glossary(run, rows)];
}

// What the words in these rows mean. The run lists, for each row, the terms that it uses.
function glossary(run, rows) {
  const used = new Set(rows.flatMap((row) => row.terms));
  const entries = Object.entries(run.alignment.terms).filter(([term]) => used.has(term));
  return entries.length > 0 && pairs("dl.glossary", entries);
}

function subjectPage(run, subject, back) {
  return html(
    "div",
    html("nav", html("a", { href: back }, "← All correspondences")),
    masthead(run.command, subject.title, html("p.subtitle", run.cast, html("span.iri", subject.iri))),
    relationsCard(run, subject),
  );
}

function relationsCard(run, subject) {
  const rows = run.alignment.rows.filter((row) => row.number === subject.number);
  const without = run.alignment.untaught.find((row) => row.number === subject.number);
  return card(
    "Relations",
    without && html("p.reason", `It has no correspondence: ${without.reason}.`),
    html(
      "ul.relations",
      rows.map((row) => relationItem(run, row)),
    ),
    run.alignment.header && [expressionForm(run, rows[0] ?? without ?? subject), saveBar(run)],
  );
}

// What an ontology says of one end of a row. An expression has no such term.
function termView(side, term) {
  const line = (heading, items) => items.length > 0 && html("p.detail", `${heading} ${items.join("; ")}`);
  return (
    term &&
    html(
      "div.term",
      html("h4", side),
      html("p", html("b", term.labels.join("; "))),
      term.definition && html("p", term.definition),
      [line("Under", term.parents), line("From", term.domains), line("To", term.ranges)],
    )
  );
}

// One row with both its sides, what it rests on, and the individuals for and against it.
function relationItem(run, row, ...more) {
  const group = ([heading, count, against, names]) => {
    const draw = (name) => nameChip(name, against ? "wrong" : "plain");
    const size = count > names.length ? `${number(names.length)} of ${number(count)}` : count && number(count);
    return html(
      "div",
      html("h4", heading, size ? ` (${size})` : "", against && html("b.wrong", " · counterexamples")),
      html("ul.chips", names.map(draw)),
    );
  };
  const { source_term, target_term, subsumptions, subsumption_count } = stored(`data-${row.number}`).cards[row.position];
  const unlisted = subsumption_count - subsumptions.length;
  const implied = subsumptions.map((each) => each.text).join("; ") + (unlisted ? ` and ${number(unlisted)} more` : "");
  const statement = `${row.title} ${SYMBOLS[row.relation]} ${row.definition}`;
  return html(
    "li",
    { "aria-label": statement },
    html("h3", html("code", html("b", row.title), ` ${SYMBOLS[row.relation]} `, coloured(row.definition))),
    html(
      "p",
      row.accepted ? chip("in the alignment", "good") : chip("left out"),
      ` The teacher's ${row.title} ${row.accepted ? "is" : "would be"} ${STANDINGS[row.relation]} the learner's `,
      expression(row.definition),
      ".",
    ),
    row.reason && note(`${row.accepted ? "Note" : "Why it is left out"}: ${row.reason}`),
    html("div.cases", termView("The teacher's", source_term), termView("The learner's", target_term)),
    pairs("dl.measures", [
      ["confidence", row.confidence.toFixed(2)],
      ["support", number(row.support)],
      ["precision", bounded(row.precision, row.precision_bound)],
      ["recall", bounded(row.recall, row.recall_bound)],
      ["rests on", row.evidence.join(", ")],
      ["ties with", row.ties.join(", ")],
      ["also implies", implied],
    ]),
    glossary(run, [row]),
    html("div.cases", stored(`data-${row.number}`).cases[row.position].map(group)),
    run.alignment.header && decisionButtons(run, row),
    more,
  );
}

const abridgedNames = (names) => names.slice(0, 3).join(", ") + (names.length > 3 ? ", …" : "");

function untaughtTable(rows) {
  const columns = [
    subjectColumn,
    { title: "Status", value: (row) => row.status, cell: (row) => chip(row.status) },
    { title: "Why", wide: true, value: (row) => row.reason },
  ];
  const text = (row) => `${row.title} ${row.status} ${row.reason}`;
  return dataTable({ name: "the rest", rows, columns, text }).element;
}

function outlineTable({ outline }) {
  const columns = ["Entity", "Kind", "Outline"].map((title, at) => ({
    title,
    wide: at === 2,
    value: (row) => row[at],
  }));
  return dataTable({ name: "the outline", rows: outline, columns, text: (row) => row.join(" ") }).element;
}

function lessonTable(run) {
  const columns = [
    subjectColumn,
    { title: "Status", value: (row) => row.status, cell: (row) => statusChip(row.status) },
    run.has_trace && {
      title: "Learner's",
      wide: true,
      value: (row) => row.definition,
      cell: (row) => expression(row.definition),
    },
    countColumn("Labels", (row) => row.labels),
    countColumn("Rounds", (row) => row.rounds),
  ].filter(Boolean);
  const text = (row) => `${row.title} ${row.status} ${row.definition}`;
  return dataTable({ name: "lessons", rows: run.lessons, columns, text }).element;
}
