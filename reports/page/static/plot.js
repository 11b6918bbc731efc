// The axes that every chart is drawn on.

const MARGIN = { left: 46, right: 26, top: 14, bottom: 22, caption: 20 };

// Round values from 0 to at least `most`, about `count` steps apart, and no closer than `least`.
function ticks(most, count, least) {
  const rough = Math.max(most / count, least);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * unit).find((size) => size >= rough * 0.999);
  return Array.from({ length: Math.max(Math.ceil(most / step - 1e-9), 1) + 1 }, (_, position) => position * step);
}

// Across, it counts from 0 to `last`. Up, it has a grid line at each of `levels`, which `format` words.
// `draw(x, y)` gives the marks, from the two scales. It is drawn at its real size, so the lettering keeps its own.
function plot({ label, role, last, caption, levels, format, draw }) {
  const frame = html("div.plot");
  new ResizeObserver(() => {
    const { clientWidth: width, clientHeight: height } = frame;
    if (!width) return;
    const floor = height - MARGIN.bottom - (caption ? MARGIN.caption : 0);
    const x = (value) => MARGIN.left + ((width - MARGIN.left - MARGIN.right) * value) / last;
    const y = (value) => floor - ((floor - MARGIN.top) * (value - levels[0])) / (levels.at(-1) - levels[0]);
    const text = (x, y, anchor, content) => svg("text", { x, y, "text-anchor": anchor }, content);
    const across = ticks(last, width / 70, 1).filter((value) => value <= last);
    frame.replaceChildren(
      svg(
        "svg",
        { width, height, role, "aria-label": label },
        levels.map((level) => [
          svg("line", { class: "grid", x1: x(0), x2: x(last), y1: y(level), y2: y(level) }),
          text(x(0) - 8, y(level) + 4, "end", format(level)),
        ]),
        across.map((value) => text(x(value), floor + 18, "middle", number(value))),
        caption && text(x(last / 2), height - 4, "middle", caption),
        draw(x, y),
      ),
    );
  }).observe(frame);
  return frame;
}

const pointsOf = (pairs) => pairs.map((pair) => pair.map((part) => part.toFixed(1)).join(",")).join(" ");
