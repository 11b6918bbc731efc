// Links between individuals, each with its two records side by side, to accept or reject.

function linksPage(run) {
  let answers = {};
  const load = () => {
    try {
      answers = JSON.parse(localStorage.getItem(run.key)) ?? answers;
    } catch {} // Without storage, answers last as long as the page.
  };
  load();
  const keyOf = (row) => `${row.teacher} ${row.learner}`;
  const answerTo = (row) => answers[keyOf(row)] ?? (row.confirmed ? "yes" : "");
  const ending = (iri) => iri.split(/[#/]/).pop() || iri;
  const status = html("span.count", { role: "status" });
  const showCount = () => (status.textContent = counted(Object.values(answers).filter(Boolean).length, "answer"));

  function answer(row, word) {
    load(); // Another tab may have answered too.
    answers[keyOf(row)] = answerTo(row) === word ? "" : word;
    try {
      localStorage.setItem(run.key, JSON.stringify(answers));
    } catch {}
    showCount();
  }

  function buttons(row) {
    const both = [["yes", "Same"], ["no", "Different"]].map(([word, title]) =>
      html("button", { type: "button", value: word, onclick: () => (answer(row, word), press()) }, title),
    );
    const press = () => both.forEach((each) => each.setAttribute("aria-pressed", answerTo(row) === each.value));
    press();
    return html("span.answers", both);
  }

  function records(row) {
    const named = (iri) => html("th", { scope: "col", title: iri }, ending(iri));
    const value = (field, text) => html("td", field && html("small", `${field} `), text);
    const line = (cells) => html("tr", value(...cells.slice(0, 2)), value(...cells.slice(2)));
    return [
      html("table.records", html("tr", named(row.teacher), named(row.learner)), (row.lines ?? []).map(line)),
      note(row.reasons.join("; ")),
    ];
  }

  function save() {
    load();
    // The reasons hold users' text. A cell is quoted, and never starts as a formula does.
    const cell = (text) => `"${String(text).replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
    const lines = run.rows
      .filter((row) => row.linked || answerTo(row))
      .map((row) => [row.teacher, row.learner, row.confidence, answerTo(row), row.made_from.join(" "), row.reasons.join("; ")])
      .map((cells) => cells.map(cell).join("\t"));
    const text = ["teacher\tlearner\tconfidence\tmatch\tmade_from\treasons", ...lines, ""].join("\n");
    html("a", { href: URL.createObjectURL(new Blob([text])), download: "reviewed-links.tsv" }).click();
  }

  const table = dataTable({
    name: "pairs",
    rows: [...run.rows].sort((a, b) => Math.abs(a.confidence - 0.6) - Math.abs(b.confidence - 0.6)),
    text: (row) => [keyOf(row), row.reasons, row.lines].flat(2).join(" "),
    filters: [
      ["All", () => true],
      ["Links", (row) => row.linked],
      ["Doubtful", (row) => !row.linked],
      ["Not answered", (row) => !answerTo(row)],
    ],
    columns: [
      { title: "The teacher's and the learner's", value: keyOf, cell: records, wide: true },
      shareColumn("Confidence", (row) => row.confidence),
      { title: "Answer", value: answerTo, cell: buttons },
    ],
  });
  showCount();
  return html(
    "div",
    masthead("link", run.title, run.cause && note(`Why so few: ${run.cause}`)),
    card(
      "Review",
      note("The least certain come first. Give the saved file to --link, or to --seeds to learn from your answers."),
      html("p", html("button", { type: "button", onclick: save }, "Save the links"), " ", status),
      table.element,
    ),
  );
}
