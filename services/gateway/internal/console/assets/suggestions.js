// @ts-check
// Fills a field's list of suggestions from the server as the person types, so that no page carries every choice.

let latest = new AbortController();

/** @param {Event} event */
async function suggest({ target: field }) {
  if (!(field instanceof HTMLInputElement)) return;
  const list = field.list;
  if (!list || !list.dataset.source) return;
  latest.abort();
  latest = new AbortController();
  try {
    const response = await fetch(`${list.dataset.source}?${new URLSearchParams({ search: field.value })}`, { signal: latest.signal, redirect: "error" });
    if (response.ok) list.innerHTML = (await response.json()).result || "";
  } catch (error) {
    // A later keystroke took over, or the server is out of reach. The field works without suggestions.
  }
}

export function startSuggestions() {
  for (const event of ["focusin", "input"]) document.addEventListener(event, suggest);
}
