// Charts over the games of a society. Each has a cursor at the chosen game, and a click moves it.

const MARGIN = { left: 44, right: 12, top: 8, bottom: 22 };
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function roundedUp(value) {
  const power = 10 ** Math.floor(Math.log10(value || 1));
  return [1, 2, 4, 6, 8, 10].map((step) => step * power).find((top) => top >= value);
}

// `draw(x, y)` gives the marks. Gives the element, and `moveTo(game)` for its cursor.
function timeChart({ label, last, range: [low, high], draw, marks, onPick }) {
  const element = html("div.timeline");
  const cursor = svg("line", { class: "cursor" });
  let x = () => 0;
  let game = 0;
  function moveTo(next) {
    game = next;
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, x(Math.min(game, last)));
  }
  new ResizeObserver(() => {
    const { clientWidth: width, clientHeight: height } = element;
    if (!width) return;
    const [across, floor] = [width - MARGIN.left - MARGIN.right, height - MARGIN.bottom];
    x = (at) => MARGIN.left + (across * at) / last;
    const y = (value) => floor - ((floor - MARGIN.top) * (value - low)) / (high - low);
    const upright = { y1: MARGIN.top, y2: floor };
    function onclick({ clientX }) {
      const share = (clientX - element.getBoundingClientRect().left - MARGIN.left) / across;
      onPick(Math.round(last * Math.min(1, Math.max(0, share))));
    }
    element.replaceChildren(
      svg(
        "svg",
        { width, height, role: "img", "aria-label": label, onclick },
        [low, (low + high) / 2, high].map((value) => [
          svg("line", { class: "grid", x1: x(0), x2: x(last), y1: y(value), y2: y(value) }),
          svg("text", { x: x(0) - 6, y: y(value) + 4, "text-anchor": "end" }, compact.format(value)),
        ]),
        Object.entries({ start: 0, middle: Math.round(last / 2), end: last }).map(([anchor, at]) =>
          svg("text", { x: x(at), y: height - 5, "text-anchor": anchor }, number(at)),
        ),
        draw(x, y),
        marks.map((at) => svg("line", { class: "drift", x1: x(at), x2: x(at), ...upright })),
        filled(cursor, upright, []),
      ),
    );
    moveTo(game);
  }).observe(element);
  return { element, moveTo };
}

const swatch = (colour) => html(`i.swatch.hue-${colour}`);
const pointsOf = (pairs) => pairs.map((pair) => pair.map((part) => part.toFixed(1)).join(",")).join(" ");

// `series` is pairs of a measure and its title.
function curveChart(curves, series, settings) {
  const values = curves.flatMap((point) => series.map(([key]) => point[key])).filter(Number.isFinite);
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), 0);
  const range = settings.isShare
    ? [Math.min(0.8, Math.floor(least * 5) / 5), 1]
    : [least < 0 ? -roundedUp(-least) : 0, roundedUp(most)];
  const draw = (x, y) =>
    series.map(([key], hue) => {
      const known = curves.filter((point) => Number.isFinite(point[key]));
      const points = pointsOf(known.map((point) => [x(point.game), y(point[key])]));
      return svg("polyline", { class: `line hue-${hue} ${key.startsWith("f1_") ? "baseline" : ""}`, points });
    });
  const chart = timeChart({ ...settings, range, draw, label: series.map(([, title]) => title).join(", ") });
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
  return timeChart({ ...settings, range: [0, most + (most % 2)], draw });
}
