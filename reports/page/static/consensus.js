// A consensus of matchers: how far they agree, and the mappings on which they do not.

function consensusPage(run) {
  const { matchers, candidates } = run;
  const mappings = candidates.length > 0 && mappingTable(run);
  const compare = (a, b) => mappings.choose(comparisonTitle(run, a, b));
  const tasks = run.tasks.length > 1 ? ` · ${counted(run.tasks.length, "task")}` : "";
  const hint = mappings ? " Choose a cell to list the mappings on which the two differ." : "";
  return html(
    "div",
    masthead(`consensus ${run.action}`, run.title, html("p.subtitle", run.method + tasks)),
    outcomeCard(
      pairs("dl.figures", [
        ["candidates", mappings && number(candidates.length)],
        ["accepted", mappings && number(candidates.filter((row) => row.accepted).length)],
        ["mean agreement", run.agreement.mean.toFixed(2)],
        ["precision", run.score?.precision.toFixed(3)],
        ["recall", run.score?.recall.toFixed(3)],
        ["F1", run.score?.f1.toFixed(3)],
      ]),
    ),
    html(
      "div.columns",
      card(
        "Agreement",
        heatMap(run, mappings && compare, mappings && mappings.select),
        note(`The Jaccard similarity of each two matchers' mappings, in percent.${hint}`),
      ),
      card("Matchers", matcherTable(matchers)),
    ),
    mappings && card("Disputed mappings", mappings.element),
    html("div.columns", baselineCard(run), aboutCard(run)),
  );
}

const comparisonTitle = ({ matchers }, a, b) => `${matchers[a].name} against ${matchers[b].name}`;

function comparisonFilter(run, title) {
  for (const a of run.matchers.keys())
    for (const b of run.matchers.keys())
      if (comparisonTitle(run, a, b) === title) return (row) => row.voters.includes(a) !== row.voters.includes(b);
}

// A touch screen shows no tooltip, so the chosen cell is also spelled out below the map.
function heatMap({ matchers, agreement }, compare, list) {
  const reading = html("p.reading", { "aria-live": "polite" });
  const toList =
    compare && html("button", { type: "button", onclick: () => list.focus() }, "Go to their differences");
  const buttons = matchers.map(() => []);
  const moves = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

  // The map is one stop for the tab key, and the arrows move within it, over the empty diagonal.
  function move(event, row, column) {
    if (!Object.hasOwn(moves, event.key)) return;
    event.preventDefault();
    const [down, across] = moves[event.key];
    const next = buttons[row + down]?.[column + across] ?? buttons[row + 2 * down]?.[column + 2 * across];
    if (!next) return;
    for (const button of buttons.flat()) button.tabIndex = button === next ? 0 : -1;
    next.focus();
  }

  function cell(share, row, column) {
    if (row === column) return html("td");
    const title = `${matchers[row].name} and ${matchers[column].name}: ${percent(share)}`;
    const attributes = {
      type: "button",
      title,
      "aria-label": title,
      tabindex: row === 0 && column === 1 ? 0 : -1,
      onclick() {
        reading.replaceChildren(html("b", title), toList || "");
        if (compare) compare(row, column);
      },
      onkeydown: (event) => move(event, row, column),
      // A browser leaves a cell where it is if any of it is in the scroller, even under the sticky names.
      onfocus: ({ target }) => target.scrollIntoView({ block: "nearest", inline: "nearest" }),
    };
    buttons[row][column] = html("button", attributes, Math.round(share * 100));
    return html("td", { style: { "--share": share ** 2 } }, buttons[row][column]);
  }

  const heading = html(
    "tr",
    html("td"),
    matchers.map(({ name }) => html("th", { scope: "col", title: name }, html("span", name))),
  );
  const line = (shares, row) =>
    html(
      "tr",
      html("th", { scope: "row", title: matchers[row].name }, matchers[row].name),
      shares.map((share, column) => cell(share, row, column)),
    );
  const table = html(
    "table.heat",
    { "aria-label": "Agreement between matchers" },
    html("thead", heading),
    html("tbody", agreement.matrix.map(line)),
  );
  return [html("div.scroller", table), reading];
}

function matcherTable(matchers) {
  const estimated = matchers.every((matcher) => matcher.estimated_precision !== null);
  const scored = matchers.every((matcher) => matcher.score);
  const columns = [
    { title: "Matcher", value: (matcher) => matcher.name },
    countColumn("Mappings", (matcher) => matcher.mappings),
    estimated && shareColumn("Precision", (matcher) => matcher.estimated_precision),
    estimated && shareColumn("Recall", (matcher) => matcher.estimated_recall),
    scored && shareColumn("True F1", (matcher) => matcher.score.f1),
  ].filter(Boolean);
  return [
    dataTable({ name: "matchers", rows: matchers, columns }).element,
    estimated &&
      note(
        "Estimates: precision is the mean probability of a matcher's mappings, and recall is its share of the summed ",
        "probability of all candidates.",
        scored && " F1 is against the reference.",
      ),
  ];
}

function baselineCard(run) {
  const rows = [...(run.score ? [["this run", run.score]] : []), ...Object.entries(run.baselines)];
  const measure = (title, field) => shareColumn(title, ([, score]) => score[field], 3);
  const columns = [
    { title: "Method", value: ([name]) => name },
    measure("Precision", "precision"),
    measure("Recall", "recall"),
    measure("F1", "f1"),
  ];
  return rows.length > 0 && card("Against the reference", dataTable({ name: "baselines", rows, columns }).element);
}

function mappingTable(run) {
  const { matchers, candidates, tasks } = run;
  const doubt = (row) => Math.abs(row.probability - 0.5);
  const voters = (row) => row.voters.map((voter) => matchers[voter].name);
  const tested = candidates.some((row) => row.verdict);
  const judged = candidates.some((row) => "in_reference" in row);
  const mistaken = (row) => row.in_reference === !row.accepted;
  const mapping = (row) => [
    html(
      "code",
      html("span", { title: row.source }, row.names[0]),
      html("span.keyword", ` ${row.relation} `),
      html("span", { title: row.target }, row.names[1]),
    ),
    html("span.detail", tasks.length > 1 && `${row.task} · `, voters(row).join(", ")),
  ];
  const decision = (row) => [
    chip(row.accepted ? "accepted" : "rejected", row.accepted ? "good" : "plain"),
    html(
      "span.detail",
      `by ${row.decided_by}`,
      mistaken(row) && html("b.wrong", row.accepted ? ", not in the reference" : ", yet in the reference"),
    ),
  ];
  const isDisputed = (row) =>
    row.voters.length < matchers.length || !row.accepted || row.verdict?.kind === "refuted";
  return dataTable({
    name: "mappings",
    rows: [...candidates].sort((a, b) => doubt(a) - doubt(b)),
    columns: [
      { title: "Mapping", wide: true, value: (row) => row.names.join(" "), cell: mapping },
      tested && {
        title: "Agents' verdict",
        wide: true,
        value: (row) => row.verdict?.kind ?? "",
        cell: (row) => row.verdict && verdictCell(row.verdict),
      },
      { title: "Decision", value: (row) => (row.accepted ? "accepted" : "rejected"), cell: decision },
      countColumn("Votes", (row) => row.voters.length),
      shareColumn("Probability", (row) => row.probability),
    ].filter(Boolean),
    text: (row) =>
      [...row.names, row.relation, row.source, row.target, row.task, "·", voters(row).join(", ")].join(" "),
    searched: "All candidates",
    extraFilter: (title) => comparisonFilter(run, title),
    filters: [
      ["Not unanimous, closest first", isDisputed],
      ["All candidates", () => true],
      ["Accepted", (row) => row.accepted],
      ["Rejected", (row) => !row.accepted],
      tested && ["Tested by the agents", (row) => row.verdict && row.verdict.kind !== "untestable"],
      judged && ["Wrong by the reference", mistaken],
    ].filter(Boolean),
  });
}

function verdictCell({ kind, jaccard, support, counterexamples, definition, conflict }) {
  return [
    chip(kind, kind === "supported" ? "good" : kind === "refuted" ? "warn" : "plain"),
    jaccard !== undefined && html("span.detail", `overlap ${jaccard.toFixed(2)}, support ${number(support)}`),
    counterexamples.length > 0 && html("span.detail", `shown by ${abridgedNames(counterexamples)}`),
    conflict && html("span.detail", `dropped for coherence: ${conflict}`),
    definition && html("span.detail", "in its place: ", expression(definition)),
  ];
}
