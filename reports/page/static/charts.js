// The plot of disagreement against labels, and the audit's bounds.

function disagreementPlot(rounds) {
  const point = (round, wrong, of) => ({ round, wrong, of, share: wrong / of });
  // A listing asks only about likely counterexamples, so its new labels say nothing of a rate.
  const fresh = rounds
    .filter((round) => round.answered > 0 && round.phase !== "listing")
    .map((round) => point(round, round.wrong, round.answered));
  const overall = rounds
    .filter((round) => round.known > 0 && round.round !== null)
    .map((round) => point(round, round.errors, round.known));
  const series = [
    { name: "overall", title: "of all labels so far", points: overall },
    { name: "fresh", title: "of the round's new labels", points: fresh },
  ].filter(({ points }) => points.length > 0);
  if (!series.length) return note("No round has tested a definition yet.");
  const greatest = (measure) => Math.max(...series.flatMap(({ points }) => points.map(measure)));
  const highest = greatest((point) => point.share);
  const frame = plot({
    label: "Disagreement against labels",
    role: "group",
    last: greatest((point) => point.round.labels || 1),
    caption: "labels told so far",
    levels: ticks(Math.max(highest, 0.1), 5, 0.01),
    format: percent,
    draw: (x, y) => series.map((each) => drawSeries(each, (point) => [x(point.round.labels), y(point.share)])),
  });
  const key = ({ name, title }) =>
    html(
      "span",
      svg("svg", { class: name, width: 14, height: 14, "aria-hidden": true }, marker(name, 7, 7)),
      title,
    );
  return [frame, html("p.legend", html("span", "Share wrong, each round:"), series.map(key).reverse())];
}

function marker(name, x, y) {
  return name === "fresh"
    ? svg("circle", { class: "point", cx: x, cy: y, r: 4 })
    : svg("path", { class: "point", d: `M${x} ${y - 6}l6 6-6 6-6-6z` });
}

function drawSeries({ name, title, points }, place) {
  const describe = ({ round, wrong, of }) =>
    `Round ${round.round} (${round.phase}), ${title}: ${number(wrong)} of ${number(of)} wrong`;
  return svg(
    "g",
    { class: name },
    svg("polyline", { class: "line", points: pointsOf(points.map(place)) }),
    points.map((point) => svg("g", { role: "img" }, svg("title", {}, describe(point)), marker(name, ...place(point)))),
  );
}

function boundsChart(quality, goal) {
  const measured = quality.measures.filter((measure) => measure.estimate !== null);
  const lowest = Math.min(goal ?? 1, ...measured.map((measure) => measure.lower_bound ?? measure.estimate));
  const floor = [0.9, 0.8, 0.5].find((value) => value < lowest - 0.01) ?? 0;
  const at = (value) => percent((value - floor) / (1 - floor));
  const scale = html(
    "div.scale",
    { "aria-hidden": true },
    [floor, (floor + 1) / 2, 1].map((value) => html("span", value.toFixed(2))),
  );
  const track = (measure) =>
    html(
      "div.track",
      { "aria-hidden": true },
      measure.lower_bound !== null &&
        !measure.exact &&
        html("span.band", { style: { left: at(measure.lower_bound) } }),
      goal !== null && html("span.goal", { style: { left: at(goal) } }),
      html("span.estimate", { style: { left: at(measure.estimate) } }),
    );
  const row = (measure) =>
    html(
      "div.measure",
      html("p", html("b", measure.name), " ", measure.text),
      measure.estimate !== null && track(measure),
    );
  const bounded = measured.some((measure) => measure.lower_bound !== null && !measure.exact);
  return [
    quality.measures.map(row),
    measured.length > 0 && scale,
    html(
      "p.legend",
      html("span", html("i.estimate"), bounded ? "estimate" : "measured"),
      bounded && html("span", html("i.band"), "95% confidence"),
      goal !== null && html("span", html("i.goal"), `needed to agree: ${+goal.toFixed(4)}`),
    ),
    quality.basis === "labels" && note("No audit drew these labels, so they give no bound."),
  ];
}
