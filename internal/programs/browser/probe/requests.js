// @ts-check
// Carries a script's context through its requests, and marks those of the background for the ledger.
/* global awaitJob, callers, enter, inGrace, replace, running */

// These are in milliseconds.
/** How long the reading of an answer's body is awaited. */
const LONGEST_READ = 5000;
/** How long an answer is awaited over a socket, or from a web worker. */
const LONGEST_REPLY = 1000;

/** @type {WeakMap<object, Context>} */
const contexts = new WeakMap();

/** @param {Function} callee @returns {Context} */
function requestContext(callee) {
  const cause = running();
  return { background: cause !== null && cause.background, stack: callers(callee) };
}

/**
 * The browser tells the ledger which function made each request, and the ledger knows this one's name.
 * @param {Function} native @param {unknown} self @param {unknown[]} args
 */
function ambitBackgroundRequest(native, self, args) {
  return Reflect.apply(native, self, args);
}

/** @param {Context} cause @param {Function} native @param {unknown} self @param {unknown[]} args */
function request(cause, native, self, args) {
  return cause.background ? ambitBackgroundRequest(native, self, args) : Reflect.apply(native, self, args);
}

replace(window, 'fetch', function send(native, self, args) {
  const cause = requestContext(send);
  return request(cause, native, self, args).finally(() => enter(cause));
});

replace(Navigator.prototype, 'sendBeacon', function send(native, self, args) {
  return request(requestContext(send), native, self, args);
});

/** @param {Function} native @param {unknown} self @param {unknown[]} args */
function readBody(native, self, args) {
  const cause = running() || { background: false, stack: '' };
  const done = cause.background ? () => undefined : awaitJob(0, LONGEST_READ);
  return Reflect.apply(native, self, args).finally(() => {
    done();
    enter(cause);
  });
}

for (const name of ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text']) replace(Response.prototype, name, readBody);

replace(XMLHttpRequest.prototype, 'send', function send(native, self, args) {
  const cause = requestContext(send);
  contexts.set(self, cause);
  return request(cause, native, self, args);
});

/**
 * Adds a listener to each new object of a class, ahead of the page's own.
 * @param {string} name
 * @param {string} type
 * @param {(target: EventTarget) => void} listener
 */
function listenToEach(name, type, listener) {
  Reflect.set(window, name, new Proxy(Reflect.get(window, name), {
    construct(native, args, subclass) {
      const target = Reflect.construct(native, args, subclass);
      target.addEventListener(type, () => listener(target));
      return target;
    },
  }));
}

listenToEach('XMLHttpRequest', 'readystatechange', (xhr) => {
  const cause = contexts.get(xhr);
  if (cause && /** @type {XMLHttpRequest} */ (xhr).readyState > XMLHttpRequest.OPENED) enter(cause);
});

/** @type {WeakMap<EventTarget, () => void>} How to end the wait for each socket's next message. */
const replies = new WeakMap();

/** @param {EventTarget} sender */
function awaitReply(sender) {
  const cause = running();
  if (!cause || cause.background) return;
  hearReply(sender);
  replies.set(sender, awaitJob(0, LONGEST_REPLY));
}

/** @param {Function} native @param {EventTarget} self @param {unknown[]} args */
function sendMessage(native, self, args) {
  awaitReply(self);
  return Reflect.apply(native, self, args);
}

replace(WebSocket.prototype, 'send', sendMessage);
replace(Worker.prototype, 'postMessage', sendMessage);

/**
 * Ends the wait for a socket's message, and reports whether there was one.
 * @param {EventTarget} socket
 */
function hearReply(socket) {
  const done = replies.get(socket);
  replies.delete(socket);
  if (done) done();
  return done !== undefined;
}

for (const name of ['WebSocket', 'Worker']) {
  listenToEach(name, 'message', (sender) => enter({ background: !hearReply(sender), stack: '' }));
}
// A web worker that an input starts may set to work unasked.
window.Worker = new Proxy(Worker, {
  construct(native, args, subclass) {
    const worker = Reflect.construct(native, args, subclass);
    if (inGrace() > 0) awaitReply(worker);
    return worker;
  },
});
listenToEach('EventSource', 'message', () => enter({ background: true, stack: '' }));
