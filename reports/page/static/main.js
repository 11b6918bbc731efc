// Chooses the view from the address.

const index = stored("index");
const main = document.querySelector("main");
const overviews = new Map();
let leftFrom = null;

function pageAt(view, afresh) {
  if (index.view === "consensus") return consensusPage(index);
  if (index.view === "links") return linksPage(index);
  const { directions } = index;
  if (index.view === "lesson") return lessonPage(directions[0], directions[0].lessons[0], null);
  for (const [position, run] of directions.entries()) {
    const back = position ? `#direction-${position}` : "#";
    const named = (subject) => view === `lesson-${subject.anchor ?? subject.number}`;
    const [lesson, row] = [
      run.lessons.find(named),
      run.alignment?.rows.find(named) ?? run.alignment?.untaught.find(named),
    ];
    if (lesson) return lessonPage(run, lesson, back);
    if (row) return subjectPage(run, row, back);
    if (view === `review-${position}` && run.alignment) return reviewPage(run, back);
  }
  // An overview is kept, so that the focus and the rows drawn are still there on the way back.
  const run = directions.find((_, position) => view === `direction-${position}`) ?? directions[0];
  if (afresh || !overviews.has(view)) overviews.set(view, alignmentPage(run, directions));
  return overviews.get(view);
}

function showView() {
  const afresh = readAddress();
  main.replaceChildren(pageAt(currentView(), afresh));
  const warnings = (index.directions?.[0].warnings ?? []).map((text) => html("p.warning", text));
  if (!main.querySelector(".warning")) main.querySelector("header").append(...warnings);
  document.title = `${main.querySelector("h1").textContent} · ostend`;
  showDecisions();
}

addEventListener("hashchange", () => {
  const [link, earlier] = [document.activeElement, leftFrom];
  showView();
  if (link.matches("td a")) leftFrom = link;
  if (earlier?.isConnected) {
    earlier.focus();
  } else {
    main.querySelector("h1").focus();
    scrollTo(0, 0);
  }
});

for (const run of index.directions ?? []) if (run.alignment?.header) migrateDecisions(run);
showView();
