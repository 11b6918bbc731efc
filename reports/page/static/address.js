// The address names the view, and holds its tables' order, filter and search: #view?table.search=…
// So Back, a reload and a bookmark all give the same list.

const viewStates = new Map();
const currentView = () => location.hash.slice(1).split("?")[0];
const recall = (key) => viewStates.get(currentView())?.get(key) ?? "";

function remember(key, value) {
  const state = viewStates.get(currentView());
  if (value) state.set(key, value);
  else state.delete(key);
  writeAddress();
}

function writeAddress() {
  const query = String(viewStates.get(currentView()));
  const address = currentView() + (query && `?${query}`);
  if (address !== location.hash.slice(1)) history.replaceState(null, "", `#${address}`);
}

// Gives whether the view's state changed. A link names a view alone, which keeps the state that it had.
function readAddress() {
  const given = new URLSearchParams(location.hash.split("?")[1]);
  const known = viewStates.get(currentView());
  const changed = !known || (given.size > 0 && String(given) !== String(known));
  if (changed) viewStates.set(currentView(), given);
  writeAddress();
  return changed;
}
