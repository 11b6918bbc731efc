// Charts over the games of a society. Each has a cursor at the chosen game, and a click moves it.

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const swatch = (colour) => html(`i.swatch.hue-${colour}`);

const driftKey = (marks) =>
  html(
    "p.legend",
    { hidden: !marks.length },
    html("span", html("i.drift-key"), "a word's true meaning was changed here"),
  );

// For each agent, where its name covers no node and no other name, or null. Spots away from the middle come first.
// A successor has its elder's place, and only one of the two stays, so their names may overlap.
function labelSpots(agents, at, radius, size) {
  const [HEIGHT, LETTER] = [12, 7];
  const taken = agents.map((agent) => ({ centre: at(agent), half: [radius + 1, radius + 1] }));
  const overlap = (a, b) =>
    [0, 1].every((axis) => Math.abs(a.centre[axis] - b.centre[axis]) < a.half[axis] + b.half[axis]);
  return agents.map((agent) => {
    const half = [(LETTER * agent.name.length) / 2, HEIGHT / 2 + 1];
    const boxes = [0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6].map((step) => {
      const angle = Math.atan2(agent.y, agent.x) + (step * Math.PI) / 6;
      const way = [Math.cos(angle), Math.sin(angle)];
      const reach = Math.min(...way.map((part, axis) => (radius + 2 + half[axis]) / Math.abs(part)));
      return { centre: at(agent).map((part, axis) => part + reach * way[axis]), half, place: agent.place };
    });
    const isInside = ({ centre }) => centre.every((part, axis) => part >= half[axis] && part <= size - half[axis]);
    const box = boxes.find(
      (box) => isInside(box) && !taken.some((other) => other.place !== box.place && overlap(box, other)),
    );
    if (!box) return null;
    taken.push(box);
    return { x: box.centre[0], y: box.centre[1] + HEIGHT / 3 };
  });
}

// `marks` are the games at which a meaning changed. Gives the element, and `moveTo(game)` for its cursor.
function timeChart({ label, last, levels, draw, marks, onPick }) {
  const cursor = svg("line", { class: "cursor" });
  let scale = () => 0;
  let game = 0;
  function moveTo(next) {
    game = next;
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, scale(Math.min(game, last)));
  }
  function drawAll(x, y) {
    const upright = { y1: y(levels[0]), y2: y(levels.at(-1)) };
    scale = x;
    moveTo(game);
    const drifts = marks.map((at) => svg("line", { class: "drift", x1: x(at), x2: x(at), ...upright }));
    return [draw(x, y), drifts, filled(cursor, upright, [])];
  }
  const element = plot({ label, role: "img", last, levels, format: compact.format, draw: drawAll });
  element.classList.add("timeline");
  element.addEventListener("click", ({ clientX }) => {
    const share = (clientX - element.getBoundingClientRect().left - scale(0)) / (scale(last) - scale(0));
    onPick(Math.round(last * Math.min(1, Math.max(0, share))));
  });
  return { element, moveTo };
}

// `series` is pairs of a measure and its title.
function curveChart(curves, series, settings) {
  const values = curves.flatMap((point) => series.map(([key]) => point[key])).filter(Number.isFinite);
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), 0);
  const [lowShare, up] = [Math.min(0.8, Math.floor(least * 5) / 5), ticks(Math.max(most, -least), 3, 0.001)];
  const levels = settings.isShare ? [lowShare, (lowShare + 1) / 2, 1] : least < 0 ? [-up.at(-1), 0, up.at(-1)] : up;
  const draw = (x, y) =>
    series.map(([key], hue) => {
      const known = curves.filter((point) => Number.isFinite(point[key]));
      const points = pointsOf(known.map((point) => [x(point.game), y(point[key])]));
      return svg("polyline", { class: `line hue-${hue} ${key.startsWith("f1_") ? "baseline" : ""}`, points });
    });
  const chart = timeChart({ ...settings, levels, draw, label: series.map(([, title]) => title).join(", ") });
  const legend = html("p.legend");
  function moveTo(game) {
    chart.moveTo(game);
    const point = curves.findLast((each) => each.game <= game) ?? {};
    const shown = (value) => (Number.isFinite(value) ? number(+value.toFixed(3)) : "–");
    legend.replaceChildren(
      ...series.map(([key, title], hue) => html("span", swatch(hue), title, html("b", shown(point[key])))),
    );
  }
  return { element: html("figure", legend, chart.element), moveTo };
}

// `samples` is pairs of a game and how many agents have each hue then.
function bandChart(samples, hues, settings) {
  const total = (counts, upTo) => hues.slice(0, upTo).reduce((sum, hue) => sum + (counts[hue] ?? 0), 0);
  const most = Math.max(1, ...samples.map(([, counts]) => total(counts, hues.length)));
  const draw = (x, y) =>
    hues.map((hue, at) => {
      const edge = (upTo) => samples.map(([game, counts]) => [x(game), y(total(counts, upTo))]);
      return svg("polygon", { class: `area hue-${hue}`, points: pointsOf([...edge(at + 1), ...edge(at).reverse()]) });
    });
  return timeChart({ ...settings, levels: ticks(most, 4, 1), draw });
}
