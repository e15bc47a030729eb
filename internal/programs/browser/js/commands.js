// @ts-check
// What the worker can ask of a document. A thrown Error is a plain reason for doing nothing.
// A RangeError is one that waiting will not cure.
/* global acted, aim, aimThrough, announceInput, askProbe, attributeOf, betweenKeys, enterField, enterList, everyElement, factsOf,
   feltPointer, fieldState, findElements, focusedElement, innerField, isVisible, leaveField, nextHost, openCombobox, openShadow,
   optionIndex, outlinePage, overview, pageFacts, pick, prepareKey, quiet, rankOf, recall, remember, scrollAround, selectOption,
   selectValue, sight, sightings, squeeze, succeeds, summarise, textOf, typingResult, usable */
/* global onlyTicks, refuseIfHosts, watchText */
/* global fileFieldOf, giveFiles, holdsFile, readTable, stageBytes, stageFile */
/* global canRun, frameBox, reveal, scene, surroundings */
/* global anySpot, dropDownOf, finishFading, hidingPlace, inScope, isDrawnFor, isInScope, offerOf, replacedLists, startSweep, sweepOn */
/* global canEdit, hoverHostOf, selectPart, wholeText */
/* exported commands */

const commands = {
  /** @param {number} id @param {string} key */
  facts: (id, key) => factsOf(recall(id), key),
  /** @param {number} id */
  text: (id) => textOf(recall(id)),
  /**
   * Ranks a frame's element, or returns -1 if it is not visible.
   * @param {number} id
   */
  rank: (id) => (isVisible(recall(id)) ? rankOf(recall(id)) : -1),
  /**
   * Ranks what the browser itself has found.
   * @param {number[]} ids
   * @param {Scope} scope
   */
  rankAll: (ids, scope) => summarise(inScope(ids.map((id) => recall(id)).filter(isVisible), scope), []),
  /** @param {string} selector may find hidden elements too, such as one in a closed menu or a meta tag */
  textsOf: (selector) => everyElement(selector)
    .map((e) => textOf(e) || squeeze(e.textContent || attributeOf(e, 'content'))).filter(Boolean),
  /** @param {Sealed} sealed */
  isUsable: (sealed) => Boolean(usable(sealed)),
  /** @param {number} id */
  blur: async (id) => {
    announceInput();
    /** @type {HTMLElement} */ (recall(id, true)).blur();
    return askProbe();
  },
  /** @param {number[]} ids @param {string[]} entered */
  fieldStates: (ids, entered) => ids.map((id, i) => (succeeds(() => Boolean(recall(id, true))) ? fieldState(id, entered[i]) : null)),
  document: () => document,
  focused: () => remember(focusedElement()),
  /**
   * Reports whether the document is at that address, and cannot make a request by itself.
   * @param {string} address
   */
  isInert: (address) => location.href === address && !document.querySelector('script, iframe, frame, meta[http-equiv=refresh i], [onload]'),
  storage: () => ({ ...localStorage }),
  /** Tells the probe that one action is over, so that its timers are not held against the next. */
  forget: () => performance.dispatchEvent(new Event('ambit-ready')),
  fileFieldOf, giveFiles, holdsFile, readTable, stageBytes, stageFile,
  canEdit, selectPart, wholeText,
  /** @param {number} id */
  hoverHost: (id) => {
    const host = hoverHostOf(recall(id));
    return host ? remember(host) : 0;
  },
  /** @param {number} id */
  isPlainList: (id) => recall(id) instanceof HTMLSelectElement,
  find: findElements,
  onlyTicks, refuseIfHosts, watchText,
  outline: outlinePage,
  page: pageFacts,
  scroll: scrollAround,
  select: selectOption,
  canRun, frameBox, reveal, scene, surroundings,
  anySpot, dropDownOf, finishFading, hidingPlace, isDrawnFor, isInScope, offerOf, replacedLists, startSweep, sweepOn,
  acted, aim, aimThrough, enterField, enterList, feltPointer, fieldState, innerField, leaveField, nextHost, openCombobox,
  openShadow, optionIndex, overview, pick, prepareKey, quiet, remember, selectValue, sightings, sight, betweenKeys, typingResult,
};
