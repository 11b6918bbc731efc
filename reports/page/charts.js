// The plot of disagreement against labels, and the audit's bounds.

const PLOT = { height: 230, left: 46, right: 26, top: 14, bottom: 42 };

// Round values from 0 to at least `most`, about `count` steps apart.
function ticks(most, count, least) {
  const rough = Math.max(most / count, least);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * unit).find((size) => size >= rough * 0.999);
  return Array.from({ length: Math.max(Math.ceil(most / step - 1e-9), 1) + 1 }, (_, position) => position * step);
}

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
  const frame = html("div.plot");
  // Drawn at its real width, so that the lettering keeps its size on any screen.
  new ResizeObserver(
    ([{ contentRect }]) => contentRect.width && frame.replaceChildren(drawPlot(series, contentRect.width)),
  ).observe(frame);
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

function drawPlot(series, width) {
  const { height, left, right, top, bottom } = PLOT;
  const greatest = (measure) => Math.max(...series.flatMap(({ points }) => points.map(measure)));
  const across = ticks(
    greatest((point) => point.round.labels),
    width / 70,
    1,
  );
  const up = ticks(
    Math.max(
      greatest((point) => point.share),
      0.1,
    ),
    5,
    0.01,
  );
  const x = (labels) => left + (labels / across.at(-1)) * (width - left - right);
  const y = (share) => height - bottom - (share / up.at(-1)) * (height - top - bottom);
  const place = (point) => [x(point.round.labels), y(point.share)];
  const describe = ({ round, wrong, of }, title) =>
    `Round ${round.round} (${round.phase}), ${title}: ${number(wrong)} of ${number(of)} wrong`;
  const curve = ({ name, title, points }) =>
    svg(
      "g",
      { class: name },
      svg("polyline", { class: "line", points: points.map(place).join(" ") }),
      points.map((point) =>
        svg("g", { role: "img" }, svg("title", {}, describe(point, title)), marker(name, ...place(point))),
      ),
    );
  return svg(
    "svg",
    { width, height, role: "group", "aria-label": "Disagreement against labels" },
    up.map((share) => [
      svg("line", { class: "grid", x1: left, x2: width - right, y1: y(share), y2: y(share) }),
      svg("text", { x: left - 8, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
    ]),
    across.map((labels) =>
      svg("text", { x: x(labels), y: height - bottom + 20, "text-anchor": "middle" }, number(labels)),
    ),
    svg("text", { x: (left + width - right) / 2, y: height - 4, "text-anchor": "middle" }, "labels told so far"),
    series.map(curve),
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
