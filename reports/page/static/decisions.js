// A person's decisions on an alignment: those that the run holds, and later ones that the browser keeps.
// Each has a time, and on each row the latest stands, here as in `ostend review`.

const PREDICATES = { equivalent: "skos:exactMatch", narrower: "skos:broadMatch", broader: "skos:narrowMatch" };
const ANSWERS = { model: "model-labelled", function: "computed" };

// Every item has a key of its own in the browser's storage, so one tab never overwrites what another decided.
// A browser may refuse storage to a file. The items then last until the page is closed.
const unstored = new Map();

function keep(run, name, item) {
  const key = `ostend-${run.key}/${name}`;
  try {
    if (item === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(item));
    unstored.delete(key);
  } catch {
    unstored.set(key, JSON.stringify(item));
    onbeforeunload = (event) => event.preventDefault();
  }
}

function storedItems() {
  try {
    return Object.entries(localStorage);
  } catch {
    return [];
  }
}

const states = new Map();

// `held` and `pending` are decisions by row id: the run's, and the browser's that the run lacks.
// `drafts` are expressions that were typed and not yet added, and `savedUpTo` is the time of the last Save.
function stateOf(run) {
  if (!states.has(run)) states.set(run, readState(run));
  return states.get(run);
}

function readState(run) {
  const prefix = `ostend-${run.key}/`;
  const items = [...new Map([...storedItems(), ...unstored])]
    .filter(([key, text]) => key.startsWith(prefix) && text !== "null")
    .map(([key, text]) => [key.slice(prefix.length), JSON.parse(text)]);
  const ofKind = (kind) => items.filter(([name]) => name.startsWith(kind)).map(([, item]) => item);
  const [own, drafts, [savedUpTo = 0]] = [ofKind("decision/"), ofKind("draft/"), ofKind("saved")];

  const history = run.alignment.decisions.map((each) => ({ ...each, time: Date.parse(each.time) }));
  // A run that was reviewed before decisions had times gives only the verdicts.
  const timeless = run.alignment.rows
    .filter((row) => row.decision)
    .map((row) => ({ row: row.id, verdict: row.decision.replace("written", "accepted"), time: 0 }));
  const held = new Map([...timeless, ...history].map((each) => [each.row, each]));
  const lastOf = (list) => list.reduce((last, { time }) => Math.max(last, time), 0);

  // Only the run can tell which row an expression is, so a typed one is recognised by its entity and its time.
  // If it was a typo, its withdrawal never reaches the run, and is done with once a later decision has.
  const [arrived, lastHeld] = [new Set(history.map(({ source, time }) => `${time} ${source}`)), lastOf(history)];
  const isHeld = ({ id, iri, time, typed, verdict }) =>
    typed
      ? arrived.has(`${time} ${iri}`) || (verdict === "withdrawn" && time <= Math.min(savedUpTo, lastHeld))
      : time <= held.get(id)?.time;
  const pending = new Map(own.filter((each) => !isHeld(each)).map((each) => [each.id, each]));
  return { held, pending, drafts, savedUpTo, last: Math.max(lastHeld, lastOf(own), lastOf(drafts), savedUpTo) };
}

const freshState = (run) => states.set(run, readState(run)).get(run);
const nextTime = (run) => Math.max(Date.now(), freshState(run).last + 1);
const decisionOn = (run, id) => stateOf(run).pending.get(id) ?? stateOf(run).held.get(id);

function verdictOn(run, id) {
  const verdict = decisionOn(run, id)?.verdict;
  return verdict === "withdrawn" ? undefined : verdict;
}

// "applied" to the run, "saved" to a file, or "unsaved".
function stageOf(run, id) {
  const { pending, savedUpTo } = stateOf(run);
  return !pending.has(id) ? "applied" : pending.get(id).time <= savedUpTo ? "saved" : "unsaved";
}

// `row` is one of the alignment's, or a typed one. Its cells are kept too, as a later page may not list it.
function decide(run, { id, iri, relation, sssom, typed }, verdict, time = nextTime(run)) {
  const { held, pending, savedUpTo } = freshState(run);
  const first = pending.get(id)?.first ?? time;
  const neverLeft = pending.has(id) && !held.has(id) && first > savedUpTo;
  const decision = { id, iri, relation, sssom, typed, verdict, time, first };
  keep(run, `decision/${id}`, verdict === "withdrawn" && neverLeft ? null : decision);
  states.delete(run);
}

// As `inert` in base/tables.py: no spreadsheet takes the text for a formula.
const inert = (text) => text.replace(/(^|[,;])(?=[\s"]*[=+@-])/g, "$1'");

function typedRow({ iri, title, curie }, relation, text) {
  const typed = text.trim().replace(/\s+/g, " ");
  const sssom = {
    subject_id: curie,
    subject_label: inert(title),
    predicate_id: PREDICATES[relation],
    object_id: "expression:typed",
    object_label: inert(typed),
  };
  return { id: `${iri} ${relation} ${typed}`, iri, relation, sssom, typed };
}

// `form` names the field, since an entity may have several on one page.
function keepDraft(run, form, row) {
  keep(run, `draft/${form}`, row?.typed ? { form, row, time: nextTime(run) } : null);
  states.delete(run);
}

// The text of decisions.sssom.tsv, with whatever is still in a field as one more decision.
function takeForSaving(run) {
  for (const { form, row, time } of freshState(run).drafts) {
    decide(run, row, "accepted", time);
    keepDraft(run, form, null);
  }
  keep(run, "saved", freshState(run).last);
  states.delete(run);
  const quoted = (cell) => (/["\t\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const columns = run.alignment.header.trimEnd().split("\n").at(-1).split("\t");
  function line({ sssom, verdict, time, dated_by, by, labeller = "person" }) {
    const stamp = [time && `${verdict}=${new Date(time).toISOString()}`, dated_by && `dated_by=${dated_by}`];
    stamp.push(by && `by=${encodeURIComponent(by)}`, ANSWERS[labeller] && `answer=${ANSWERS[labeller]}`);
    const cells = {
      ...sssom,
      predicate_modifier: verdict === "rejected" ? "Not" : "",
      mapping_justification: labeller === "person" ? "semapv:ManualMappingCuration" : "semapv:MappingReview",
      reviewer_agreement: verdict === "withdrawn" ? "0.0" : "",
      other: stamp.filter(Boolean).join("|"),
    };
    return `${columns.map((column) => quoted(cells[column])).join("\t")}\n`;
  }
  return run.alignment.header + allDecisions(run).map(line).join("");
}

// The latest on each row, oldest first.
function allDecisions(run) {
  const { held, pending } = stateOf(run);
  const standing = run.alignment.rows
    .filter((row) => row.decision && !pending.has(row.id))
    .map((row) => ({ ...held.get(row.id), sssom: row.sssom }));
  return [...standing, ...pending.values()].sort((a, b) => a.time - b.time);
}

// Earlier releases kept a run's decisions as one item, each with a stamp of those that its entity then had.
function migrateDecisions(run) {
  const [key, text] = storedItems().find(([name]) => name === `ostend-${run.key}`) ?? [];
  if (!key) return;
  const [old, { rows, untaught }] = [JSON.parse(text), run.alignment];
  const stands = ({ iri, stamp }) =>
    stamp === rows.flatMap((row) => (row.decision && row.iri === iri ? [row.id + row.decision] : [])).join();
  for (const [id, entry] of Object.entries(old.rows)) {
    const row = rows.find((each) => each.id === id);
    if (row && stands(entry)) decide(run, row, entry.decision);
  }
  for (const { iri, relation, typed } of old.written.filter(stands)) {
    const subject = [...rows, ...untaught].find((each) => each.iri === iri);
    decide(run, typedRow(subject, relation, typed), "accepted");
  }
  localStorage.removeItem(key);
}
