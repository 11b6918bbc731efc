// A society: its network at a chosen game, its curves, each word's meanings, and any agent's games.

const run = stored("index");
const HUES = 7;
const RECENT_GAMES = 60;
const SAMPLES = 300;
const MOST_LABELS = 50;
const NAMED_AT_ONCE = 6;
const { agents, words, texts, last } = run;
const listeners = { game: [], word: [], agent: [], all: [] };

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

const drifts = run.drifts.map(([game, word, meaning, groups]) => ({ game, word, meaning, groups }));
const driftsOf = (word) => drifts.filter((drift) => drift.word === word);
const ownEntry = (table, key) => (Object.hasOwn(table, key) ? table[key] : undefined);
const share = (value) => Number.isFinite(value) && value.toFixed(3);

// For each word, the last game at which any agent changed which individuals it takes the word to cover.
const settledAt = words.map(() => 0);
const latestMeanings = words.map(() => new Map());
for (const { game, agent, word, meaning } of revisions) {
  if (latestMeanings[word].get(agent) !== meaning) settledAt[word] = game;
  latestMeanings[word].set(agent, meaning);
}

const withinRun = (game) => Math.min(last, Math.max(0, Math.floor(+game) || 0));

const addressed = () => ({
  game: withinRun(recall("game") || last),
  word: Math.max(0, words.indexOf(recall("word"))),
  agent: Math.max(
    0,
    agents.findIndex((agent) => agent.name === recall("agent")),
  ),
  all: recall("all") ? 1 : 0,
});
readAddress();
const chosen = addressed();

// A bookmark that is opened in the same tab changes only the address.
addEventListener("hashchange", () => {
  readAddress();
  for (const [key, value] of Object.entries(addressed())) choose(key, value);
});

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
    remember("all", chosen.all ? "1" : "");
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
  const changes = [...agents.map((agent) => agent.left ?? 0), ...driftsOf(word).map(({ game }) => game)];
  const quiet = changes.reduce((a, b) => Math.max(a, b), settledAt[word]);
  const span = Math.min(last, ticks(Math.max(10, 1.1 * quiet), 5, 1).at(-1));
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
  // What is being typed stays as it is. It gives way to the chosen game only when the typing is done.
  let isTyping = false;
  const box = html("input.game", { type: "number", min: 0, max: last, "aria-label": "Game" });
  box.addEventListener("input", (event) => {
    isTyping = true;
    oninput(event);
    isTyping = false;
  });
  box.addEventListener("change", () => (box.value = chosen.game));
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
  onChoice(["game"], () => {
    slider.value = chosen.game;
    if (!isTyping) box.value = chosen.game;
  });
  const bar = html("div.toolbar.controls", play, slider, html("label", "game ", box), picker("Word", "word", words));
  // The bar wraps on a narrow screen, so the room that the focus must keep from the top is measured.
  const keepClear = () => document.documentElement.style.setProperty("--bar", `${bar.offsetHeight}px`);
  new ResizeObserver(keepClear).observe(bar);
  return bar;
}

function showHistory(agent) {
  choose("agent", agent);
  const heading = document.querySelector(".history h2");
  heading.scrollIntoView();
  focusOn(heading);
}

const agentLink = (agent) =>
  html("button.link", { type: "button", onclick: () => showHistory(agent) }, agents[agent].name);
const gameLink = (game) =>
  html("button.link", { type: "button", onclick: () => choose("game", game) }, `game ${number(game)}`);
const joined = (parts) => parts.map((part, at) => [at > 0 && ", ", part]);

// Agents by name, each leading to its history. `after` may add to a name. A long list opens on request.
function agentList(numbers, after = () => "") {
  const named = (some) => joined(some.map((agent) => [agentLink(agent), after(agent)]));
  if (numbers.length <= NAMED_AT_ONCE) return html("span", named(numbers));
  return disclosure("details.names", counted(numbers.length, "agent"), () => named(numbers));
}

function networkCard() {
  const places = new Set(agents.map((agent) => agent.place)).size;
  const radius = Math.max(1.2, Math.min(11, 300 / places));
  const at = ({ x, y }) => [200 + 145 * x, 200 + 145 * y];
  const line = (kind, first, second) => {
    const [[x1, y1], [x2, y2]] = [at(agents[first]), at(agents[second])];
    return svg("line", { class: kind, x1, y1, x2, y2 });
  };
  const spots = places <= MOST_LABELS ? labelSpots(agents, at, radius, 400) : [];
  const nodes = agents.map((agent) => {
    const [x, y] = at(agent);
    const shape = agent.lying
      ? svg("rect", { x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius })
      : svg("circle", { cx: x, cy: y, r: radius });
    const name = spots[agent.number] && svg("text", spots[agent.number], agent.name);
    return svg("g", { onclick: () => showHistory(agent.number) }, svg("title", {}, agent.name), shape, name);
  });
  const drawing = svg("svg", { class: "network", viewBox: "0 0 400 400", role: "img", "aria-label": "The network" });
  onChoice(["game", "word", "agent"], () => {
    const [held, { hueOf }, end] = [heldNow(), storyOf(chosen.word), rowsUntil(chosen.game)];
    const here = (number) => isPresent(agents[number], chosen.game);
    const edges = run.edges.filter(([first, second, since]) => since <= chosen.game && here(first) && here(second));
    const recent = [];
    for (let row = Math.max(0, end - RECENT_GAMES); row < end; row++) {
      const kind = ["no", "teach"].includes(answerOf(row)) ? "failed" : "played";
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
  const unnamed = agents.some((agent) => !spots[agent.number]) ? " Every name is listed under Agents." : "";
  return card("Network", drawing, note(`${key} ${lines}${unnamed}`));
}

// One meaning, with each wording that its holders have. `Milk_a1` and `Milk_a2` are one wording, in private names.
function senseItem(holders) {
  const wording = ({ agent, definition, members }) =>
    `${members} ${definition.replaceAll(`_${agents[agent].name}`, "")}`;
  const wordings = [...Map.groupBy(holders, wording).values()].sort((a, b) => b.length - a.length);
  const item = (same) => {
    const [{ agent, definition, members }] = same;
    const size = counted(members, "member") + (run.countsOwnMembers ? "" : " among the individuals that all have");
    const others = same.slice(1).map((revision) => revision.agent);
    const ownNames = same.some((revision) => revision.definition !== definition) ? ", in their own names" : "";
    const also = others.length > 0 && html("div.detail", `Likewise${ownNames}: `, agentList(others));
    return html("li.wording", expression(definition), html("div.detail", agentLink(agent), ` · ${size}`), also);
  };
  const heading = html("b", counted(holders.length, "agent"));
  const colour = swatch(storyOf(chosen.word).hueOf(holders[0].meaning));
  return html("li", colour, html("div", heading, paged("ul", wordings, item, 5)));
}

// What each group has been shown the chosen word to mean, as of the chosen game.
function driftNotes() {
  const past = driftsOf(chosen.word).filter(({ game }) => game <= chosen.game);
  const latest = new Map(past.flatMap((drift) => drift.groups.map((group) => [group, drift])));
  const present = agents.filter((agent) => isPresent(agent, chosen.game));
  return [...Map.groupBy(latest.keys(), (group) => latest.get(group))].map(([{ game, meaning }, groups]) => {
    const told = present.filter((agent) => groups.includes(agent.group)).map((agent) => agent.number);
    const group = `the group${groups.length > 1 ? "s" : ""} ${groups.join(", ")} only`;
    const whom = told.length === present.length ? "every agent." : [group, told.length > 0 && [": ", agentList(told)]];
    return html("div.note.drifted", `Since game ${number(game)} it means `, expression(meaning), " for ", whom);
  });
}

function meaningsCard() {
  const [frame, list, told] = [html("div"), html("ul.senses"), html("div")];
  const { controls, show } = pager(list, senseItem, HUES);
  let chart;
  onChoice(["word"], () => {
    const marks = driftsOf(chosen.word).map(({ game }) => game);
    const { samples, span } = storyOf(chosen.word);
    const label = `Agents by their meaning of ${words[chosen.word]}`;
    chart = bandChart(samples, [...Array(HUES).keys(), "other"], { ...chartSettings(marks), label, last: span });
    const when = [
      run.finished ? " No agent changed it after " : " So far, none has changed it after ",
      gameLink(settledAt[chosen.word]),
      ".",
    ];
    frame.replaceChildren(note(`${label}.`, when), chart.element, driftKey(marks));
  });
  onChoice(["game", "word"], () => {
    chart.moveTo(chosen.game);
    const senses = [...Map.groupBy(heldNow().values(), (revision) => revision.meaning).values()];
    show(senses.sort((a, b) => b.length - a.length));
    told.replaceChildren(...driftNotes());
  });
  const compared =
    run.severalSources && note("Meanings count as one if they agree on the individuals that all the ontologies have.");
  return card("Meanings over time", frame, told, list, controls, compared);
}

function curvesCard() {
  const titles = { meanings: "meanings of a word", length: "definition length", labels: "labels spent" };
  const scores = [
    ["f1", "held-out F1"],
    ["success", "success"],
    ["f1_pooled", "pooled"],
    ["f1_alone", "alone"],
  ];
  const varies = (key) => run.curves.some((point) => point[key] !== run.curves[0][key]);
  const others = Object.keys(run.curves[0] ?? {})
    .filter((key) => key !== "game" && !scores.some(([score]) => score === key))
    .filter((key) => run.curves.some((point) => Number.isFinite(point[key])))
    .filter((key) => !["agents", "lessons"].includes(key) || varies(key));
  const settings = chartSettings(drifts.map(({ game }) => game));
  const charts = [
    curveChart(
      run.curves,
      scores.filter(([key]) => key !== "f1_pooled" || Number.isFinite(run.curves[0]?.[key])),
      { ...settings, isShare: true },
    ),
    ...others.map((key) => curveChart(run.curves, [[key, Object.hasOwn(titles, key) ? titles[key] : key]], settings)),
  ];
  onChoice(["game"], () => charts.forEach((chart) => chart.moveTo(chosen.game)));
  return card(
    "Curves",
    html(
      "div.curves",
      charts.map((chart) => chart.element),
    ),
    driftKey(drifts),
  );
}

const OUTCOMES = {
  yes: ["agreed", "good"],
  no: ["failed", "warn"],
  teach: ["led to a lesson", "warn"],
  unshared: ["not shared", "plain"],
  lesson: ["lesson", "plain"],
  unanswered: ["no answer", "warn"],
};
const AFTER = { repair: "after a game with", lesson: "after a lesson from", answer: "in answer to" };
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
    html(
      "ul.chips",
      html("li.detail", `${texts[heading]}:`),
      names.map((name) => nameChip(name, texts[tone])),
    );
  const said = (speaker, text, groups = []) => html("li", html("b", `${speaker}: `), text, groups.map(group));
  const content = () =>
    html(
      "ol.said",
      answer !== "lesson" && [said(speaker, `${claim()}.`), answer in run.replies && said(hearer, run.replies[answer])],
      (run.messages[row] ?? []).map(([agent, text, ...groups]) => said(agents[agent].name, texts[text], groups)),
      revised.map(({ agent, definition }) =>
        html("li", html("b", agents[agent].name), " now takes it as ", expression(definition)),
      ),
    );
  const summary = [html("span.span", number(games.game[row])), sentence, " ", chip(...OUTCOMES[answer])];
  return html("li", disclosure("details", summary, content));
}

function finalUsage(agent) {
  const belief = ownEntry(ownEntry(run.beliefs, agent.name) ?? {}, words[chosen.word]);
  if (!belief) return [];
  return [
    html("h3", "At the end"),
    pairs("dl.facts", [
      ["labels", number(belief.labels)],
      ["taught by", belief.teachers.join(", ")],
      ["witnesses", Object.keys(belief.witnesses).join(", ")],
      ["agreed core", belief.core !== null && counted(belief.core, "individual")],
      ["disputed", belief.disputed !== null && counted(belief.disputed, "individual")],
      ["dissenters", belief.dissenters.join(", ")],
      ...belief.other_meanings.map((other) => [`${other.witnesses.join(", ")}:`, expression(other.definition)]),
    ]),
  ];
}

function historyCard() {
  const [definitions, list, count] = [html("div"), html("ol.games"), html("p.note.count")];
  const filter = picker("Games to list", "all", ["Failed games and lessons", "All games"]);
  const { controls, show } = pager(list, gameItem, 25);
  let rows = [];
  function listGames() {
    const until = rows.filter((row) => games.game[row] <= chosen.game);
    const total = (...answers) => until.filter((row) => answers.includes(answerOf(row))).length;
    const parts = [
      `${number(total("yes"))} agreed`,
      `${number(total("no", "teach"))} failed`,
      total("unshared", "unanswered") > 0 && `${number(total("unshared", "unanswered"))} had no verdict`,
    ];
    const played = `${counted(until.length - total("lesson"), "game")} on ${words[chosen.word]}`;
    const lessons = total("lesson") ? ` It also had ${counted(total("lesson"), "lesson")} between generations.` : "";
    const name = agents[chosen.agent].name;
    count.textContent = `${name} played ${played} up to game ${number(chosen.game)}: ${parts.filter(Boolean).join(", ")}.${lessons}`;
    show(until.filter((row) => chosen.all || ["no", "teach", "lesson"].includes(answerOf(row))));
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
      const text = html("div", expression(definition), html("span.detail", gameLink(game), `, ${why}`));
      return html("li", swatch(storyOf(chosen.word).hueOf(meaning)), text);
    };
    const heading = html("h3", `Its definitions of ${words[chosen.word]}`);
    const listed = own.length ? paged("ol.senses", own, item, 25) : [note("It never learned this word.")];
    definitions.replaceChildren(
      note(standing(agents[chosen.agent])),
      heading,
      ...listed,
      ...finalUsage(agents[chosen.agent]),
    );
  });
  onChoice(["agent", "word", "game", "all"], listGames);
  const bar = html(
    "div.toolbar",
    picker(
      "Agent",
      "agent",
      agents.map((agent) => agent.name),
    ),
    filter,
  );
  const whole = card(
    "An agent's history",
    bar,
    html("div.columns.top", definitions, html("div", count, list, controls)),
  );
  whole.classList.add("history");
  return whole;
}

// All that sets an agent apart, as one line.
function standing({ name, group, member, lying, joined, left, silent, elder }) {
  const f1 = share(ownEntry(run.agentScores, name));
  const facts = [
    group !== name && `group ${group}`,
    member !== "ostend" && `kind ${member}`,
    lying > 0 && `lies about ${percent(lying)} of the individuals`,
    joined > 0 && `joined after game ${number(joined)}${elder === null ? "" : `, to succeed ${agents[elder].name}`}`,
    left !== null && (silent ? `fell silent at game ${number(left)}` : `left after game ${number(left)}`),
    f1 && `held-out F1 ${f1}`,
  ];
  return facts.filter(Boolean).join(" · ");
}

// For each agent that honest ones count as a dissenter on the word at the end, how many of them do.
function dissentOn(word) {
  const honest = agents.filter((agent) => !agent.lying);
  const named = honest.flatMap(({ name }) => ownEntry(ownEntry(run.beliefs, name) ?? {}, word)?.dissenters ?? []);
  const counts = Map.groupBy(named, (name) => name);
  const found = agents
    .filter(({ name }) => counts.has(name))
    .map(({ name, number }) => [number, counts.get(name).length]);
  return new Map(found.sort((a, b) => b[1] - a[1]));
}

function wordsCard() {
  function item(word, at) {
    const held = [...latestMeanings[at]].filter(([agent]) => agents[agent].left === null);
    const meanings = counted(new Set(held.map(([, meaning]) => meaning)).size, "meaning");
    const [dissent, f1] = [dissentOn(word), share(ownEntry(run.scores, word))];
    const name = html("button.link", { type: "button", onclick: () => choose("word", at) }, word);
    const facts = [run.finished ? "settled at " : "last changed at ", gameLink(settledAt[at])];
    const dissenters = agentList([...dissent.keys()], (agent) => ` (for ${counted(dissent.get(agent), "agent")})`);
    return html(
      "li",
      name,
      html(
        "span.detail",
        " ",
        facts,
        ` · ${meanings} among ${counted(held.length, "agent")}`,
        f1 && ` · held-out F1 ${f1}`,
      ),
      dissent.size > 0 && html("div.detail", "Dissenters: ", dissenters),
    );
  }
  const key =
    "These are as at the end. A word has settled when no agent changes its members any more. A dissenter is an agent whose labels an honest agent has set aside, because they contradict those that it goes by.";
  return card("Words", paged("ul.roster", words, item, 10), note(key));
}

function agentsCard() {
  const those = (test, after) =>
    agents.some(test) &&
    agentList(
      agents.filter(test).map(({ number }) => number),
      after,
    );
  const when = (key) => (agent) => ` (game ${number(agents[agent][key])})`;
  const summary = pairs("dl.facts", [
    ["lie", those((agent) => agent.lying > 0) || "none"],
    ["joined", those((agent) => agent.joined > 0, when("joined")) || "none after the start"],
    ["left", those((agent) => agent.left !== null, when("left")) || "none"],
  ]);
  const list = html("ul.roster");
  const { controls, show } = pager(
    list,
    (agent) => html("li", agentLink(agent.number), html("span.detail", ` ${standing(agent)}`)),
    8,
  );
  const search = (typed) =>
    show(
      agents.filter((agent) => typed.every((part) => `${agent.name} ${standing(agent)}`.toLowerCase().includes(part))),
    );
  search(wordsOf(recall("find")));
  return card("Agents", summary, html("div.toolbar", searchBox("Find an agent", "find", search)), list, controls);
}

function societyOutcome() {
  const end = run.curves.at(-1) ?? {};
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
  ? [
      societyOutcome(),
      controls(),
      html("div.columns", networkCard(), meaningsCard()),
      html("div.columns", wordsCard(), agentsCard()),
      curvesCard(),
      historyCard(),
    ]
  : [note("Nothing has been played yet.")];
document.querySelector("main").replaceChildren(masthead("society", run.title, subtitle), ...cards);
