// One lesson: where it ended, and how it got there.

// `back` is the address of the list that this lesson is in, if there is one.
function lessonPage(run, heading, back) {
  const lesson = stored(`data-${heading.number}`);
  const { finding, rounds, exchanges, quality } = lesson;
  const subtitle = html("p.subtitle", run.cast, heading.iri && html("span.iri", heading.iri));
  const dialogue = exchanges.length > 0 && card("Dialogue", sequenceDiagram(exchanges));
  const learning =
    rounds.length > 0 &&
    html("div", card("The definition, round by round", roundByRound(rounds, heading)), disputesCard(lesson));
  return html(
    "div",
    back && html("nav", html("a", { href: back }, run.alignment ? "← All correspondences" : "← All lessons")),
    masthead(run.command, heading.title, subtitle),
    run.alignment && relationsCard(run, heading),
    lessonOutcome(run, heading, finding, back),
    html(
      "div.columns",
      rounds.length > 0 && exchanges.length > 0 && card("Disagreement against labels", disagreementPlot(rounds)),
      quality &&
        card(quality.basis === "audit" ? "Audit" : "Precision and recall", boundsChart(quality, lesson.goal)),
    ),
    html("div.columns.top", learning, dialogue),
    html("div.columns", finding && standingCard(finding, heading.definition), !back && aboutCard(run)),
  );
}

function lessonOutcome(run, heading, finding, inList) {
  const absent = !run.has_trace
    ? "This is the teacher's side, which never sees a definition."
    : heading.status === "unshared"
      ? "The learner has none of the members that the teacher named."
      : "There is no definition yet.";
  const defined = heading.definition && heading.status !== "unshared";
  const unit = heading.kind === "class" ? "members" : "pairs";
  return outcomeCard(
    html("p", statusChip(heading.status), " ", html("span.reason", finding?.reason)),
    defined ? html("p.definition", expression(heading.definition)) : note(absent),
    defined && finding && finding.dl !== heading.definition && html("p.logic", finding.dl),
    pairs("dl.figures", [
      ["labels", number(heading.labels)],
      ["rounds", number(heading.rounds)],
      [unit, finding && number(finding.members)],
      ["length", finding && number(finding.length)],
      ["seconds", !inList && run.seconds?.toFixed(2)],
    ]),
    finding && note(`Of its ${unit}: ${finding.checked}.`),
    finding?.held_out && note(`On held-out examples: ${finding.held_out}.`),
    finding?.shortest && note("No shorter ALC definition in negation normal form fits the examples."),
    finding?.closed_world &&
      note("This definition depends on the closed world: an OWL reasoner may confirm fewer members."),
    !inList && run.timed_out && note("The time limit was reached."),
  );
}

// One entry for each definition, with the rounds that tested it.
function roundByRound(rounds, { status }) {
  const stages = [];
  for (const round of rounds) {
    if (round.now) stages.push([round]);
    else stages.at(-1).push(round);
  }
  return paged("ol.history", stages, (stage) => drawStage(stage, status), 30);
}

function drawStage(rounds, status) {
  const tested = rounds.filter((round) => round.round !== null);
  const [first, errors] = [rounds[0], rounds.at(-1).errors];
  const title =
    tested.length > 1
      ? `Rounds ${tested[0].round}–${tested.at(-1).round}`
      : tested.length
        ? `Round ${tested[0].round}`
        : "Finally";
  const afterwards = ["agreed", "known"].includes(status)
    ? "Reworded after the last round. It has the same shared members as the one before, so the audit holds for it."
    : "Fitted to all the labels, with no round after it.";
  const marked = (pieces, tag) =>
    html(
      "code",
      pieces.map(([text, changed]) => (changed ? html(tag, coloured(text)) : coloured(text))),
    );
  const steps = () =>
    paged(
      "ol.steps",
      first.steps,
      ([operator, definition]) => html("li", chip(operator), " ", expression(definition)),
      50,
    );
  const found = tested.reduce((total, round) => total + round.wrong, 0);
  return html(
    `li${errors + found > 0 ? ".refuted" : ""}`,
    html("h3", title),
    first.was?.some(([, changed]) => changed) &&
      html("p.was", html("span.unseen", "Before: "), marked(first.was, "del")),
    html("p.now", marked(first.now, "ins")),
    first.steps.length > 0 && disclosure("details.operators", `by ${abridged(first.operators).join(" → ")}`, steps),
    html(
      "ul.trials",
      merged(tested).map((trial) => drawTrial(trial, tested.length > 1)),
      !tested.length && html("li", afterwards),
      errors > found && html("li", html("b.wrong", `wrong on ${number(errors)} of the labels so far`)),
    ),
  );
}

const abridged = (names) => (names.length > 7 ? [names[0], "…", ...names.slice(-5)] : names);

// Consecutive rounds of questions with no wrong guess share one line.
function merged(rounds) {
  const trials = [];
  const quiet = (round) => round && round.phase === "questions" && round.wrong === 0;
  for (const round of rounds) {
    const before = trials.at(-1);
    if (quiet(before) && quiet(round))
      Object.assign(before, { last: round.round, answered: before.answered + round.answered });
    else trials.push({ ...round });
  }
  return trials;
}

function drawTrial(trial, numbered) {
  const span = trial.last ? `${trial.round}–${trial.last}` : trial.round;
  const outcome = trial.wrong ? html("b.wrong", `${number(trial.wrong)} wrong`) : html("b.right", "none wrong");
  const found = trial.answered ? [`${counted(trial.answered, "new label")}, `, outcome] : "no new labels";
  const audit = trial.audit?.measures.map((measure) => html("span.detail", `${measure.name} ${measure.text}`));
  return html("li", numbered && html("span.span", span), html("span", `${trial.phase}: `, found, audit));
}

function disputesCard({ disputes, unlisted, finding }) {
  const draw = (dispute) => {
    const summary = [
      html("b", dispute.name),
      dispute.label && dispute.label !== dispute.name && ` “${dispute.label}”`,
      dispute.member ? " is a member, but was left out " : " is not a member, but was covered ",
      dispute.round !== null && [chip(`round ${dispute.round}`), " "],
      dispute.lasts && chip(dispute.round === null ? "at the end" : "still at the end", "warn"),
    ];
    const reasons = () => [
      html("p.iri", dispute.individual),
      dispute.explanation.map((line) =>
        html("p.fact", { style: { "--depth": line.length - line.trimStart().length } }, line.trim()),
      ),
    ];
    return html("li", disclosure("details.dispute", summary, reasons));
  };
  return card(
    "Disputed individuals",
    disputes.length ? paged("ul.disputes", disputes, draw, 25) : note("No definition got a new label wrong."),
    finding?.unlisted > 0 &&
      note(`The final definition gets ${number(finding.unlisted)} more wrong, which the result does not list.`),
    unlisted > 0 && note(`The rounds found ${number(unlisted)} more, which the trace does not list.`),
  );
}

function standingCard({ ties, related: all, alike }, definition) {
  const related = all.filter((other) => other.name !== definition);
  if (!ties.length && !related.length && !alike.length) return null;
  const columns = [
    { title: "Relation", value: (other) => STANDINGS[other.relation] },
    { title: "Learner's class", value: (other) => other.name },
    shareColumn("Similarity", (other) => other.similarity),
  ];
  const group = ([members, others]) =>
    html(
      "li.chips",
      members.map((name) => chip(name, "member")),
      others.length > 0 && " against ",
      others.map((name) => chip(name, "non-member")),
    );
  return card(
    "In the learner's vocabulary",
    html("p", "How ", expression(definition), " stands to the learner's other classes."),
    ties.length > 0 && html("p", `It ties with ${ties.join(", ")}: the shared individuals do not tell them apart.`),
    related.length > 0 && dataTable({ name: "related classes", rows: related, columns }).element,
    alike.length > 0 && [
      html("h3", "Members and non-members that it cannot tell apart"),
      html("ul.alike", alike.map(group)),
    ],
  );
}
