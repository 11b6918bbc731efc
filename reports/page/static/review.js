// The controls by which a person decides an alignment's rows, and saves the file that `ostend review` applies.

const STAGES = { unsaved: "not saved", saved: "saved, to apply", applied: "applied" };

// An element that `update` keeps in step with the decisions.
function following(element, update) {
  element.classList.add("follows");
  element.addEventListener("decided", () => update(element));
  update(element);
  return element;
}

function showDecisions() {
  states.clear();
  for (const element of document.querySelectorAll(".follows")) element.dispatchEvent(new Event("decided"));
}

// Another tab may have decided something.
for (const event of ["storage", "focus", "pageshow"]) addEventListener(event, showDecisions);

// The second click of a double click does nothing, even if another button has moved under the pointer.
function actionButton(selector, title, action) {
  function onclick(event) {
    if (event.detail > 1) return;
    action();
    showDecisions();
  }
  return html(selector, { type: "button", onclick }, title);
}

function stageChip(run, id, verdict) {
  const stage = stageOf(run, id);
  const { by, labeller } = decisionOn(run, id) ?? {};
  const who = !by || by === "terminal" ? "you" : `${by}${labeller === "model" ? " (model-labelled)" : ""}`;
  return chip(`${verdict} by ${who} · ${STAGES[stage]}`, stage === "applied" ? "plain" : "pending");
}

function decisionChip(run, row) {
  return following(html("span"), (holder) => {
    const verdict = verdictOn(run, row.id) ?? stateOf(run).pending.get(row.id)?.verdict;
    holder.replaceChildren(verdict ? stageChip(run, row.id, verdict) : row.doubtful ? chip("doubtful", "warn") : "");
  });
}

// An entity has one equivalent, so a later choice replaces an earlier one.
function replacementNote(run, { id, iri, relation }) {
  if (relation !== "equivalent") return null;
  const rivals = run.alignment.rows.filter((each) => each.iri === iri);
  return following(html("span.detail"), (line) => {
    const typed = [...stateOf(run).pending.values()].filter((each) => each.typed && each.iri === iri);
    const chosen = [...rivals, ...typed]
      .filter((each) => each.relation === relation && verdictOn(run, each.id) === "accepted")
      .sort((a, b) => decisionOn(run, a.id).time - decisionOn(run, b.id).time)
      .at(-1);
    const isReplaced = verdictOn(run, id) === "accepted" && chosen.id !== id;
    line.textContent = isReplaced ? `Your later choice, ≡ ${chosen.typed ?? chosen.definition}, replaces it.` : "";
  });
}

function decisionButtons(run, row) {
  const button = (title, verdict) => actionButton(`button.${verdict}`, title, () => decide(run, row, verdict));
  const choice = (title, verdict) =>
    following(button(title, verdict), (element) =>
      element.setAttribute("aria-pressed", verdictOn(run, row.id) === verdict),
    );
  const [accept, reject] = [choice("Accept", "accepted"), choice("Reject", "rejected")];
  const withdraw = following(button("Withdraw", "withdrawn"), (element) => {
    const isIdle = !verdictOn(run, row.id);
    if (isIdle && element === document.activeElement) accept.focus();
    element.hidden = isIdle;
  });
  return html("p.actions", accept, reject, withdraw, decisionChip(run, row), replacementNote(run, row));
}

// `form` tells this field from the entity's others.
function expressionForm(run, subject, form = subject.iri) {
  const { title, iri } = subject;
  const relation = html(
    "select",
    { "aria-label": "Relation" },
    Object.keys(SYMBOLS).map((name) => html("option", { value: name }, `${SYMBOLS[name]} ${STANDINGS[name]}`)),
  );
  const label = `An expression for ${title}`;
  const text = html("input", { "aria-label": label, placeholder: "Your own expression, in Manchester syntax" });
  const current = () => typedRow(subject, relation.value, text.value);
  function oninput() {
    keepDraft(run, form, current());
    showDecisions();
  }
  function onsubmit(event) {
    event.preventDefault();
    if (current().typed) decide(run, current(), "accepted");
    keepDraft(run, form, null);
    showDecisions();
  }
  function showDraft() {
    const draft = stateOf(run).drafts.find((each) => each.form === form)?.row;
    if ((draft?.typed ?? "") !== current().typed) text.value = draft?.typed ?? "";
    if (draft) relation.value = draft.relation;
  }
  const draw = (row) =>
    html(
      "li.actions",
      expression(`${title} ${SYMBOLS[row.relation]} ${row.typed}`),
      actionButton("button", "Remove", () => decide(run, row, "withdrawn")),
      stageChip(run, row.id, "written"),
      replacementNote(run, row),
    );
  const own = () =>
    [...stateOf(run).pending.values()]
      .filter((each) => each.typed && each.iri === iri && each.verdict === "accepted")
      .sort((a, b) => a.time - b.time);
  const fields = [html("code", title), relation, text, html("button", "Add")];
  return [
    following(html("ul.written"), (list) => list.replaceChildren(...own().map(draw))),
    following(html("form.actions", { onsubmit, oninput }, fields), showDraft),
  ];
}

function saveBar(run) {
  const button = actionButton("button", "", () => {
    const href = URL.createObjectURL(new Blob([takeForSaving(run)], { type: "text/tab-separated-values" }));
    html("a", { href, download: "decisions.sssom.tsv" }).click();
  });
  const folder = run === index.directions[0] ? "RUN" : "RUN/reverse";
  const command = html("code", `ostend review ${folder} --decisions decisions.sssom.tsv`);
  const advice = html("span.detail");
  return following(html("p.actions.save", button, advice), () => {
    const { pending, drafts } = stateOf(run);
    const count = allDecisions(run).length + drafts.length;
    const unsaved = [...pending.keys()].filter((id) => stageOf(run, id) === "unsaved").length + drafts.length;
    button.disabled = count === 0;
    button.textContent = count ? `Save ${counted(count, "decision")}` : "Nothing to save yet";
    if (unsaved) advice.replaceChildren(`${number(unsaved)} not saved. Save, then run `, command);
    else if (pending.size) advice.replaceChildren(`${number(pending.size)} saved, to apply with `, command);
    else advice.replaceChildren(count ? "All are applied." : "");
  });
}

function reviewPage(run, back) {
  const mostUseful = (a, b) => b.priority - a.priority || b.confidence - a.confidence;
  const rows = run.alignment.rows.filter((row) => row.doubtful).sort(mostUseful);
  const decided = run.alignment.rows.filter((row) => row.decision);
  const draw = (row) => relationItem(run, row, expressionForm(run, row, row.id));
  const progress = following(html("p.subtitle", { role: "status" }), (line) => {
    const done = rows.filter((row) => verdictOn(run, row.id)).length;
    line.textContent = `${number(done)} of ${number(rows.length)} doubtful rows decided`;
  });
  const list = (title, items) => items.length > 0 && card(title, paged("ul.relations", items, draw, 20));
  return html(
    "div",
    html("nav", html("a", { href: back }, "← All correspondences")),
    masthead("review", `Review: ${run.cast}`, progress),
    list("Doubtful rows", rows),
    list("Decided in earlier rounds", decided),
    saveBar(run),
  );
}
