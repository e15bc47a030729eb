// @ts-check
// Tells a text that a page's clock keeps changing from one that an action, or the site's answer, has changed.
/* global recall */
/* exported onlyTicks, watchText */

/** @type {WeakMap<Element, {observer: MutationObserver, byClock: boolean, byOthers: boolean}>} */
const textWatches = new WeakMap();

/**
 * Notes from now on what changes the element's text.
 * @param {number} id
 */
function watchText(id) {
  const element = recall(id);
  const earlier = textWatches.get(element);
  if (earlier) earlier.observer.disconnect();
  // An observer runs at the end of the script that made the change, while the probe still knows what started that.
  const observer = new MutationObserver(() => {
    if (performance.dispatchEvent(new Event('ambit-clock', { cancelable: true }))) watch.byOthers = true;
    else watch.byClock = true;
  });
  const watch = { observer, byClock: false, byOthers: false };
  textWatches.set(element, watch);
  observer.observe(element, { subtree: true, childList: true, characterData: true });
}

/** @param {number} id */
function onlyTicks(id) {
  const watch = textWatches.get(recall(id));
  return watch !== undefined && watch.byClock && !watch.byOthers;
}
