// @ts-check
// Tells whether any script could notice single keys. Where none could, a text is put in at once.
/* global replace */

const TYPING_EVENTS = ['keydown', 'keypress', 'keyup', 'beforeinput', 'textInput', 'input'];

/** Whether the page has ever added a listener for typing, to anything. */
let listensForTyping = false;

replace(EventTarget.prototype, 'addEventListener', (native, self, args) => {
  listensForTyping = listensForTyping || typeof args[0] !== 'string' || TYPING_EVENTS.includes(args[0]);
  return Reflect.apply(native, self, args);
});

/** @param {object} target */
function hasTypingHandler(target) {
  return TYPING_EVENTS.some((type) => Boolean(Reflect.get(target, 'on' + type)));
}

/** Reports whether it is certain that no script hears the keys in the focused field. */
function isUnheard() {
  const field = document.activeElement;
  // The page around a frame can listen in it, and so can a shadow tree around a field, where this script does not see them.
  if (listensForTyping || window !== top || !(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return false;
  for (let node = /** @type {Node | null} */ (field); node; node = Reflect.get(Node.prototype, 'parentNode', node)) {
    if (hasTypingHandler(node) || String(node.nodeName).includes('-') || Reflect.get(node, 'shadowRoot')) return false;
  }
  return !hasTypingHandler(window);
}

// Only a sure no cancels the event, so a page without this script gets every key.
performance.addEventListener('ambit-heard', (question) => {
  if (isUnheard()) question.preventDefault();
});
