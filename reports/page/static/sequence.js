// The dialogue as a sequence diagram, whose messages open.

const MESSAGES_A_PAGE = 60;
const NAMES_A_PAGE = 100;

function sequenceDiagram(exchanges) {
  const list = html("ol.sequence");
  const count = html("span.count", { role: "status" });
  let shown = exchanges;
  let wanted = null;

  function draw(message, position) {
    // Round 0 is the meeting, and the messages after the last round have no number.
    const [round, before] = [message.round, shown[position - 1]?.round];
    const divider = round !== before && (round ? `round ${round}` : round === undefined && before > 0 && "afterwards");
    return html("li", divider && html("p.divider", html("span", divider)), arrow(message, wanted));
  }

  function search(words) {
    const fits = ([short, full]) => words.every((word) => `${short} ${full}`.toLowerCase().includes(word));
    wanted = words.length ? allNames().map(fits) : null;
    shown = wanted
      ? exchanges.filter((message) => message.groups.some(([, , names]) => names.some((name) => wanted[name])))
      : exchanges;
    count.textContent = wanted
      ? `${number(shown.length)} of ${number(exchanges.length)}`
      : counted(exchanges.length, "message");
    show(shown);
  }

  const { controls, show } = pager(list, draw, MESSAGES_A_PAGE);
  search(wordsOf(recall("individual")));
  return [
    exchanges.some((message) => message.groups.length) &&
      html("div.toolbar", searchBox("Find an individual", "individual", search), count),
    html("div.actors", { "aria-hidden": true }, html("span.teacher", "Teacher"), html("span.learner", "Learner")),
    list,
    controls,
  ];
}

function arrow(message, wanted) {
  const summary = [
    html("span.seq", message.seq),
    html("span.unseen", `${message.sender}: `),
    html("span.sentence", message.sentence),
    html("span.performative", message.performative),
  ];
  const adverse = ["reject-proposal", "failure", "refuse"].includes(message.performative) ? ".adverse" : "";
  const group = ([heading, tone, names]) => {
    const found = wanted ? names.filter((name) => wanted[name]) : names;
    const draw = (name) => nameChip(name, tone);
    const size =
      found.length < names.length ? `${number(found.length)} of ${number(names.length)}` : number(names.length);
    return found.length > 0 && [html("h3", `${heading} (${size})`), paged("ul.chips", found, draw, NAMES_A_PAGE)];
  };
  const fields = Object.entries(message.fields).map(([name, value]) => [name, String(value)]);
  return disclosure(`details.message.${message.sender}${adverse}`, summary, () => [
    message.groups.map(group),
    pairs("dl.fields", fields),
  ]);
}
