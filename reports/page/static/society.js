// A society: its network at a chosen game, its curves, each word's meanings, and any agent's games.

const run = stored("index");
const HUES = 7;
const RECENT_GAMES = 60;
const SAMPLES = 300;
const { agents, words, texts, last } = run;
const listeners = { game: [], word: [], agent: [] };

function unpacked({ width, data }) {
  const text = atob(data);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[width](bytes.buffer);
}

// A row for each game, in columns. `answer` is twice the place in `endings`, plus 1 if the claim was a yes.
const games = Object.fromEntries(Object.entries(run.games).map(([name, column]) => [name, unpacked(column)]));
const answerOf = (row) => run.endings[games.answer[row] >> 1];
const revisions = run.revisions.map(([game, agent, word, cause, peer, meaning, text, members]) => {
  return { game, agent, word, cause, peer, meaning, definition: texts[text], members };
});

const withinRun = (game) => Math.min(last, Math.max(0, Math.floor(+game) || 0));

readAddress();
const chosen = {
  game: withinRun(recall("game") || last),
  word: Math.max(0, words.indexOf(recall("word"))),
  agent: Math.max(0, agents.findIndex((agent) => agent.name === recall("agent"))),
};

// Browsers limit how often the address may change, so it waits for the slider to rest.
let addressTimer;
function choose(key, value) {
  chosen[key] = value;
  for (const listener of listeners[key]) listener();
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => {
    remember("game", chosen.game === last ? "" : String(chosen.game));
    remember("word", words[chosen.word]);
    remember("agent", agents[chosen.agent]?.name);
  }, 150);
}

// Calls the listener now, and whenever one of these choices changes.
function onChoice(keys, listener) {
  for (const key of keys) listeners[key].push(listener);
  listener();
}

const isPresent = (agent, game) => agent.joined <= game && (agent.left === null || game < agent.left);
const chartSettings = (marks) => ({ last, marks, onPick: (game) => choose("game", game) });

// The number of rows up to and including this game.
function rowsUntil(game) {
  let [low, high] = [0, games.game.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (games.game[middle] <= game) low = middle + 1;
    else high = middle;
  }
  return low;
}

// A word's revisions, and a hue for each meaning: one of its own for those held longest, and grey for the rest.
const stories = new Map();
function storyOf(word) {
  if (stories.has(word)) return stories.get(word);
  const own = revisions.filter((revision) => revision.word === word);
  const [latest, held, samples] = [new Map(), new Map(), []];
  // Meanings often settle early, so their chart ends soon after the last change.
  const settled = agents.reduce((game, agent) => Math.max(game, agent.left ?? 0), own.at(-1)?.game ?? 0);
  const span = Math.min(last, ticks(Math.max(10, 1.1 * settled), 5, 1).at(-1));
  let next = 0;
  for (let step = 0; step <= SAMPLES; step++) {
    const game = Math.round((span * step) / SAMPLES);
    for (; own[next]?.game <= game; next++) latest.set(own[next].agent, own[next].meaning);
    const meanings = [...latest].filter(([agent]) => isPresent(agents[agent], game)).map(([, meaning]) => meaning);
    for (const meaning of meanings) held.set(meaning, (held.get(meaning) ?? 0) + 1);
    samples.push([game, meanings]);
  }
  const ranked = [...held.keys()].sort((a, b) => held.get(b) - held.get(a)).slice(0, HUES);
  const hueOf = (meaning) => (ranked.includes(meaning) ? ranked.indexOf(meaning) : "other");
  const tally = (meanings) =>
    Object.fromEntries([...Map.groupBy(meanings, hueOf)].map(([hue, same]) => [hue, same.length]));
  stories.set(word, { own, span, hueOf, samples: samples.map(([game, meanings]) => [game, tally(meanings)]) });
  return stories.get(word);
}

// Each present agent's latest revision of the chosen word.
function heldNow() {
  const held = new Map();
  for (const revision of storyOf(chosen.word).own) {
    const { game, agent } = revision;
    if (game <= chosen.game && isPresent(agents[agent], chosen.game)) held.set(agent, revision);
  }
  return held;
}

function picker(label, key, names) {
  const options = names.map((name, value) => html("option", { value }, name));
  const select = html("select", { "aria-label": label, onchange: () => choose(key, +select.value) }, options);
  onChoice([key], () => (select.value = chosen[key]));
  return select;
}

function controls() {
  const oninput = ({ target }) => target.value !== "" && choose("game", withinRun(target.value));
  const slider = html("input.slider", { type: "range", min: 0, max: last, "aria-label": "Time", oninput });
  const box = html("input.game", { type: "number", min: 0, max: last, "aria-label": "Game", oninput });
  let timer = null;
  function toggle() {
    if (!timer && chosen.game === last) choose("game", 0);
    timer = timer ? clearInterval(timer) : setInterval(step, 80);
    play.textContent = timer ? "Pause" : "Play";
  }
  function step() {
    // Most happens early, so time speeds up as it goes.
    choose("game", Math.min(last, Math.ceil(chosen.game * 1.03 + last / 4000)));
    if (chosen.game === last) toggle();
  }
  const play = html("button", { type: "button", onclick: toggle }, "Play");
  onChoice(["game"], () => (slider.value = box.value = chosen.game));
  return html("div.toolbar.controls", play, slider, html("label", "game ", box), picker("Word", "word", words));
}

function networkCard() {
  const places = new Set(agents.map((agent) => agent.place)).size;
  const radius = Math.max(1.2, Math.min(11, 330 / places));
  const at = ({ x, y }) => [200 + 158 * x, 200 + 158 * y];
  const line = (kind, first, second) => {
    const [[x1, y1], [x2, y2]] = [at(agents[first]), at(agents[second])];
    return svg("line", { class: kind, x1, y1, x2, y2 });
  };
  const nodes = agents.map((agent) => {
    const [x, y] = at(agent);
    const shape = agent.lying
      ? svg("rect", { x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius })
      : svg("circle", { cx: x, cy: y, r: radius });
    const away = (radius + 14) / (Math.hypot(agent.x, agent.y) || 1);
    const name = places <= 50 && svg("text", { x: x + agent.x * away * 1.15, y: y + agent.y * away + 3 }, agent.name);
    return svg("g", { onclick: () => choose("agent", agent.number) }, svg("title", {}, agent.name), shape, name);
  });
  const drawing = svg("svg", { class: "network", viewBox: "0 0 400 400", role: "img", "aria-label": "The network" });
  onChoice(["game", "word", "agent"], () => {
    const [held, { hueOf }, end] = [heldNow(), storyOf(chosen.word), rowsUntil(chosen.game)];
    const here = (number) => isPresent(agents[number], chosen.game);
    const edges = run.edges.filter(([first, second, since]) => since <= chosen.game && here(first) && here(second));
    const recent = [];
    for (let row = Math.max(0, end - RECENT_GAMES); row < end; row++) {
      const kind = ["yes", "unshared"].includes(answerOf(row)) ? "played" : "failed";
      recent.push(line(kind, games.speaker[row], games.hearer[row]));
    }
    for (const [number, node] of nodes.entries()) {
      const hue = held.has(number) ? hueOf(held.get(number).meaning) : "none";
      node.setAttribute("class", `node hue-${hue} ${number === chosen.agent ? "chosen" : ""}`);
    }
    const lines = edges.map(([first, second]) => line("edge", first, second));
    const parts = [lines, recent, nodes.filter((_, number) => here(number))];
    drawing.replaceChildren(...parts.map((part) => svg("g", {}, part)));
  });
  const liars = agents.some((agent) => agent.lying) ? ", and squares lie" : "";
  const key = `Colour is what an agent means by the word${liars}.`;
  const lines = `The last ${RECENT_GAMES} games are drawn, failures in orange. Choose an agent to see its history.`;
  return card("Network", drawing, note(`${key} ${lines}`));
}

const briefer = (first, second) => (second.definition.length < first.definition.length ? second : first);

function meaningsCard() {
  const [frame, list] = [html("div"), html("ul.senses")];
  let chart;
  onChoice(["word"], () => {
    const drifts = run.drifts.filter(([, word]) => word === chosen.word).map(([game]) => game);
    const { samples, span } = storyOf(chosen.word);
    const label = `Agents by their meaning of ${words[chosen.word]}`;
    chart = bandChart(samples, [...Array(HUES).keys(), "other"], { ...chartSettings(drifts), label, last: span });
    const caption = span < last ? `${label}, which no longer changes after this.` : `${label}.`;
    frame.replaceChildren(note(caption), chart.element);
  });
  onChoice(["game", "word"], () => {
    chart.moveTo(chosen.game);
    const senses = [...Map.groupBy(heldNow().values(), (revision) => revision.meaning).values()];
    senses.sort((a, b) => b.length - a.length);
    const drift = run.drifts.findLast(([game, word]) => word === chosen.word && game <= chosen.game);
    const items = senses.slice(0, HUES).map((holders) => {
      const { meaning, members, definition } = holders.reduce(briefer);
      const names = holders.map(({ agent }) => agents[agent].name);
      const who = names.length <= 4 ? names.join(", ") : counted(names.length, "agent");
      const detail = html("span.detail", `${who} · ${counted(members, "member")}`);
      return html("li", swatch(storyOf(chosen.word).hueOf(meaning)), html("div", expression(definition), detail));
    });
    if (senses.length > HUES) items.push(html("li.note", `and ${counted(senses.length - HUES, "more meaning")}`));
    if (drift) {
      items.push(html("li.note", html("div", `Since game ${number(drift[0])} it means `, expression(drift[2]))));
    }
    list.replaceChildren(...items);
  });
  return card("Meanings over time", frame, list);
}

function curvesCard() {
  const titles = { meanings: "meanings of a word", length: "definition length", labels: "labels spent" };
  const scores = [["f1", "held-out F1"], ["success", "success"], ["f1_pooled", "pooled"], ["f1_alone", "alone"]];
  const varies = (key) => run.curves.some((point) => point[key] !== run.curves[0][key]);
  const others = Object.keys(run.curves[0] ?? {})
    .filter((key) => key !== "game" && !scores.some(([score]) => score === key))
    .filter((key) => !["agents", "lessons"].includes(key) || varies(key));
  const settings = chartSettings(run.drifts.map(([game]) => game));
  const charts = [
    curveChart(run.curves, scores, { ...settings, isShare: true }),
    ...others.map((key) => curveChart(run.curves, [[key, Object.hasOwn(titles, key) ? titles[key] : key]], settings)),
  ];
  onChoice(["game"], () => charts.forEach((chart) => chart.moveTo(chosen.game)));
  return card("Curves", html("div.curves", charts.map((chart) => chart.element)));
}

const OUTCOMES = {
  yes: ["agreed", "good"],
  no: ["failed", "warn"],
  teach: ["led to a lesson", "warn"],
  unshared: ["not shared", "plain"],
  lesson: ["lesson", "plain"],
};
const AFTER = { repair: "after a game with", lesson: "after a lesson from" };
const revisionsByGame = Map.groupBy(revisions, (revision) => revision.game);

function gameItem(row) {
  const [speaker, hearer] = [games.speaker[row], games.hearer[row]].map((agent) => agents[agent].name);
  const [word, answer] = [words[games.word[row]], answerOf(row)];
  const claim = () => `${allNames()[games.individual[row]][0]} is ${games.answer[row] & 1 ? "" : "not "}${word}`;
  const sentence = `${speaker} → ${hearer}: ${answer === "lesson" ? word : claim()}`;
  const revised = (revisionsByGame.get(games.game[row]) ?? []).filter(
    ({ word, peer, cause }) => word === games.word[row] && cause !== "hearing" && [speaker, hearer].includes(peer),
  );
  const group = ([heading, tone, ...names]) =>
    html("ul.chips", html("li.detail", `${texts[heading]}:`), names.map((name) => nameChip(name, texts[tone])));
  const said = (speaker, text, groups = []) => html("li", html("b", `${speaker}: `), text, groups.map(group));
  const content = () =>
    html(
      "ol.said",
      answer !== "lesson" && [said(speaker, `${claim()}.`), said(hearer, run.replies[answer])],
      (run.messages[row] ?? []).map(([agent, text, ...groups]) => said(agents[agent].name, texts[text], groups)),
      revised.map(({ agent, definition }) =>
        html("li", html("b", agents[agent].name), " now takes it as ", expression(definition)),
      ),
    );
  const summary = [html("span.span", number(games.game[row])), sentence, " ", chip(...OUTCOMES[answer])];
  return html("li", disclosure("details", summary, content));
}

function finalUsage(agent) {
  const own = Object.hasOwn(run.beliefs, agent.name) ? run.beliefs[agent.name] : {};
  if (!Object.hasOwn(own, words[chosen.word])) return [];
  const belief = own[words[chosen.word]];
  return [
    html("h3", "At the end"),
    pairs("dl.facts", [
      ["labels", number(belief.labels)],
      ["taught by", belief.teachers.join(", ")],
      ["witnesses", Object.keys(belief.witnesses).join(", ")],
      ["agreed core", counted(belief.core, "individual")],
      ["disputed", counted(belief.disputed, "individual")],
      ["dissenters", belief.dissenters.join(", ")],
      ...belief.other_meanings.map((other) => [`${other.witnesses.join(", ")}:`, expression(other.definition)]),
    ]),
  ];
}

function historyCard() {
  const [definitions, list, count] = [html("div"), html("ol.games"), html("span.count")];
  const filters = ["Failed games and lessons", "All games"].map((title, value) => html("option", { value }, title));
  const filter = html("select", { "aria-label": "Games to list", onchange: listGames }, filters);
  filter.value = recall("all") ? 1 : 0;
  const { controls, show } = pager(list, gameItem, 25);
  let rows = [];
  function listGames() {
    remember("all", +filter.value ? "1" : "");
    const matching = rows.filter((row) => games.game[row] <= chosen.game && (+filter.value || answerOf(row) !== "yes"));
    const scope = `on ${words[chosen.word]}, up to game ${number(chosen.game)}`;
    count.textContent = `${counted(matching.length, "game")} ${scope}`;
    show(matching);
  }
  onChoice(["agent", "word"], () => {
    rows = [];
    for (let row = games.game.length - 1; row >= 0; row--) {
      const plays = games.speaker[row] === chosen.agent || games.hearer[row] === chosen.agent;
      if (plays && games.word[row] === chosen.word) rows.push(row);
    }
    const own = storyOf(chosen.word).own.filter(({ agent, cause }) => agent === chosen.agent && cause !== "hearing");
    const item = ({ game, cause, peer, definition, meaning }) => {
      const why = cause === "sight" ? "from what it saw" : `${AFTER[cause]} ${peer}`;
      const when = html("button.link", { type: "button", onclick: () => choose("game", game) }, `game ${number(game)}`);
      const text = html("div", expression(definition), html("span.detail", when, `, ${why}`));
      return html("li", swatch(storyOf(chosen.word).hueOf(meaning)), text);
    };
    const heading = html("h3", `Its definitions of ${words[chosen.word]}`);
    const listed = own.length ? paged("ol.senses", own, item, 25) : [note("It never learned this word.")];
    definitions.replaceChildren(heading, ...listed, ...finalUsage(agents[chosen.agent]));
  });
  onChoice(["agent", "word", "game"], listGames);
  const bar = html("div.toolbar", picker("Agent", "agent", agents.map((agent) => agent.name)), filter, count);
  return card("An agent's history", bar, html("div.columns.top", definitions, html("div", list, controls)));
}

function societyOutcome() {
  const end = run.curves.at(-1) ?? {};
  const share = (value) => Number.isFinite(value) && value.toFixed(3);
  const figures = [
    ["success", share(end.success)],
    ["held-out F1", share(end.f1)],
    ["agents alone", share(end.f1_alone)],
    ["one pooled learner", share(end.f1_pooled)],
    ["labels spent", number(end.labels ?? 0)],
    ["converged at game", run.converged !== null && number(run.converged)],
  ];
  const notes = run.notes.map((text) => note(text));
  return outcomeCard(pairs("dl.figures", figures), notes);
}

const present = agents.filter((agent) => agent.left === null).length;
const facts = [counted(present, "agent"), counted(words.length, "word"), counted(last, "game"), `seed ${run.seed}`];
const subtitle = html("p.subtitle", facts.join(" · "), !run.finished && chip("unfinished", "warn"));
const cards = words.length
  ? [societyOutcome(), controls(), html("div.columns", networkCard(), meaningsCard()), curvesCard(), historyCard()]
  : [note("Nothing has been played yet.")];
document.querySelector("main").replaceChildren(masthead("society", run.title, subtitle), ...cards);
