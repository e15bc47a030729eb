// @ts-check
// The page as it is drawn: shadow roots in place, and elements known by number.
// All files here share one scope, in an isolated world that the page cannot reach.
/* exported attributeOf, childrenOf, closestOf, everyElement, elementAt, focusedElement, isDrawn,
   indexed, isVisible, labelsOf, nextHost, openShadow, parentOf, recall, refuseIfHosts, remember, squeeze, drawnText */

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakSet<Element>} */
const probedHosts = new WeakSet();
/** @type {Element[]} */
let unprobedHosts = [];
/** @type {Map<Element, number>} */
const idsByElement = new Map();
/** @type {Element[]} */
const elementsById = [];

/**
 * A form's fields hide its properties of the same name, even in an isolated world.
 * @param {Node} node
 * @param {'parentNode' | 'childNodes'} property
 */
function nodeProperty(node, property) {
  return Reflect.get(Node.prototype, property, node);
}

/** @param {Element} element @param {string} attribute */
function attributeOf(element, attribute) {
  return Element.prototype.getAttribute.call(element, attribute) || '';
}

/** @param {string} text */
function squeeze(text) {
  return text.replace(/\s+/g, ' ').trim();
}

/** @param {Element} element */
function remember(element) {
  const id = idsByElement.get(element) || elementsById.push(element);
  idsByElement.set(element, id);
  return id;
}

/** @param {number} id @param {boolean} [evenIfGone] */
function recall(id, evenIfGone = false) {
  const element = elementsById[id - 1];
  if (!element || !(element.isConnected || evenIfGone)) throw new Error('changed');
  return element;
}

/** @param {Element} element */
function shadowOf(element) {
  return element.shadowRoot instanceof ShadowRoot ? element.shadowRoot : closedRoots.get(element);
}

/** @param {ShadowRoot} root */
function openShadow(root) {
  closedRoots.set(root.host, root);
}

/** Reports whether there are custom elements whose shadow roots may be closed, and have not been asked for. */
function hasUnprobedHosts() {
  if (unprobedHosts.length === 0) {
    unprobedHosts = everyElement('*').filter(
      (e) => String(e.localName).includes('-') && !e.shadowRoot && !probedHosts.has(e) && e.matches(':defined'));
  }
  return unprobedHosts.length > 0;
}

/** Keeps a command from searching a page of which parts may be hidden from it. */
function refuseIfHosts() {
  if (hasUnprobedHosts()) throw new Error('closed shadow roots');
}

/** Returns a custom element that may have a closed shadow root, each only once. */
function nextHost() {
  const host = hasUnprobedHosts() ? unprobedHosts.pop() : undefined;
  if (host) probedHosts.add(host);
  return host;
}

/** @param {Element} element @returns {Iterable<Node>} */
function childrenOf(element) {
  if (element instanceof HTMLSlotElement && element.assignedNodes().length > 0) return element.assignedNodes();
  return nodeProperty(shadowOf(element) || element, 'childNodes');
}

/**
 * Keeps an index of a tree until the running script ends. Asking the browser
 * about each element in turn would search the whole tree each time.
 * @template Index
 * @param {(root: ParentNode) => Index} build
 * @returns {(root: ParentNode) => Index}
 */
function indexed(build) {
  /** @type {Map<ParentNode, Index>} */
  const indexes = new Map();
  return (root) => {
    if (indexes.size === 0) queueMicrotask(() => indexes.clear());
    const index = indexes.get(root) || build(root);
    indexes.set(root, index);
    return index;
  };
}

const slotsIn = indexed((root) => {
  /** @type {Map<Node, Element>} */
  const slots = new Map();
  root.querySelectorAll('slot').forEach((slot) => slot.assignedNodes().forEach((node) => slots.set(node, slot)));
  return slots;
});

const labelsIn = indexed((root) => {
  /** @type {Map<Element, Element[]>} */
  const labels = new Map();
  root.querySelectorAll('label').forEach((label) => {
    if (label.control) labels.set(label.control, [...(labels.get(label.control) || []), label]);
  });
  return labels;
});

/** @param {Element} element */
function labelsOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (Node.prototype.getRootNode.call(element));
  return 'labels' in element ? labelsIn(root).get(element) || [] : [];
}

/** @param {Element} element @returns {Element | null} */
function parentOf(element) {
  const parent = nodeProperty(element, 'parentNode');
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const shadow = shadowOf(parent);
  return (shadow && slotsIn(shadow).get(element)) || parent;
}

/**
 * Returns the element or its nearest ancestor that passes the test.
 * @param {Element | null} element
 * @param {(candidate: Element) => boolean} test
 */
function closestOf(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** @param {string} selector */
function everyElement(selector) {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [];
  /** @param {Document | ShadowRoot} root */
  const add = (root) => {
    roots.push(root);
    root.querySelectorAll('*').forEach((element) => {
      const shadow = shadowOf(element);
      if (shadow) add(shadow);
    });
  };
  add(document);
  return roots.flatMap((root) => Array.from(root.querySelectorAll(selector)));
}

/** @param {number} x @param {number} y */
function elementAt(x, y) {
  return innermost((root) => root.elementFromPoint(x, y));
}

function focusedElement() {
  return innermost((root) => root.activeElement) || document.documentElement;
}

/** @param {(root: Document | ShadowRoot) => Element | null} ask */
function innermost(ask) {
  let element = ask(document);
  for (;;) {
    const shadow = element && shadowOf(element);
    const inner = shadow && ask(shadow);
    if (!inner || inner === element) return element;
    element = inner;
  }
}

/**
 * Reports whether the element takes part in the layout, so that it or its children may show.
 * @param {Element} element
 */
function isDrawn(element) {
  return Reflect.get(Element.prototype, 'checkVisibility').call(element) || getComputedStyle(element).display === 'contents';
}

/** @param {Element} element @returns {boolean} */
function isVisible(element) {
  if (isDrawn(element) && getComputedStyle(element).visibility === 'visible') return true;
  // A styled checkbox is often hidden behind its label.
  return element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type) &&
    labelsOf(element).some(isVisible);
}

/**
 * Returns the text that an element shows, without the values of fields.
 * @param {Element} element
 * @param {number} limit stops the reading soon after that many characters
 * @returns {string}
 */
function drawnText(element, limit = Infinity) {
  if (!isDrawn(element) || element instanceof HTMLTextAreaElement) return '';
  const style = getComputedStyle(element);
  let text = '';
  for (const child of childrenOf(element)) {
    if (text.length > limit) break;
    if (child instanceof Element) text += drawnText(child, limit - text.length);
    else if (child instanceof Text && style.visibility === 'visible') text += child.data.replace(/\s+/g, ' ');
  }
  return /^(inline|contents)$/.test(style.display) && element.localName !== 'br' ? text : ` ${text.trim()} `;
}
