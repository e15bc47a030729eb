// @ts-check
// Timers that an action set are awaited, unless they set themselves again.
/* global awaitJob, callers, dropJobs, enter, inGrace, isAwaited, now, onAction, postTask, replace, running */

// These are in milliseconds.
/** A longer timer is a time-out or the life of a message, and nothing to wait for. */
const LONGEST_TIMER = 3000;
/** Up to this long, it may also be a save that is put off, which the worker can ask to wait for. */
const LONGEST_DELAY = 60000;
/** Libraries pass work on by timers as short as this, many times over for one action. */
const IMMEDIATE = 4;
/** A timer up to this long that repeats is an animation. */
const FAST = 100;
/** An interval longer than this is far more often a poll, and is awaited only as a save that is put off would be. */
const LONGEST_DEBOUNCE = 1000;
/** How long a chain of immediate timers may go on before it is taken for endless. */
const LONGEST_CHAIN = 5000;
/** How long a frame is awaited. A window that nobody can see may draw none. */
const LONGEST_FRAME = 500;

/** Callbacks with less source than this are too alike to be told apart by it. */
const SHORT_SOURCE = 40;
/** How often a timer runs, at whatever intervals, before it is taken to repeat. */
const LOOP_AFTER = 3;

/** @type {Map<string, {delay: number, count: number, at: number}>} The timers that have run during this action. */
const fired = new Map();
/** @type {Set<string>} The timers that have ever repeated. */
const repeaters = new Set();
onAction.push(() => {
  fired.clear();
  dropJobs(LONGEST_TIMER);
});

/**
 * Reports whether a callback is, or only calls, a function that led to its being set.
 * @param {Function} callback
 * @param {string} source
 * @param {string} stack
 */
function callsItsSetter(callback, source, stack) {
  const wrapped = /^(?:\(\)\s*=>|function\s*\(\))\s*\{?\s*(?:\w+\.)*([\w$]+)\(\);?\s*\}?$/.exec(source);
  const name = wrapped ? wrapped[1] : callback.name.replace(/^bound /, '');
  // A minifier gives the same short name to many functions.
  return name.length > 2 && (stack.includes(` ${name} (`) || stack.includes(`.${name} (`));
}

/**
 * Reports whether a timer like this one has just run, so that it is a loop.
 * @param {{delay: number, count: number, at: number}} last
 * @param {number} delay
 */
function loops(last, delay) {
  if (delay <= FAST) return last.count >= LOOP_AFTER && now() - last.at <= FAST;
  // A debounce sets itself again too, but only for the rest of its time.
  return delay >= last.delay || last.count >= LOOP_AFTER;
}

/**
 * Decides whether a timer is awaited. It returns that, and the context in which the timer will run.
 * @param {Function} callback
 * @param {number} delay
 * @param {string} stack
 * @returns {{awaited: boolean, ran: () => void}}
 */
function planTimer(callback, delay, stack) {
  const cause = running();
  const source = Function.prototype.toString.call(callback);
  const name = source.length < SHORT_SOURCE ? source + stack.split('\n', 2).join() : source;
  const last = fired.get(name);
  const trail = cause ? stack + cause.stack : stack;
  const repeats = last ? loops(last, delay) : callsItsSetter(callback, source, trail) || (!cause && repeaters.has(name));
  if (repeats) repeaters.add(name);
  const awaited = !repeats || delay < inGrace();
  const ran = () => {
    const before = fired.get(name);
    fired.set(name, { delay, count: before ? before.count + 1 : 1, at: now() });
    enter({ background: !awaited, clock: !awaited, stack });
  };
  return { awaited, ran };
}

/** @returns {{awaited: boolean, ran: () => void}} */
function planImmediate() {
  const cause = running();
  const since = (cause && cause.since) || now();
  const awaited = now() - since < LONGEST_CHAIN;
  return { awaited, ran: () => enter({ background: !awaited, stack: cause ? cause.stack : '', since }) };
}

/** @param {number} delay */
function planUnawaited(delay) {
  const cause = running();
  // A page often draws what a poll has brought only after a short timer.
  const clock = delay > FAST || Boolean(cause && cause.clock);
  return { awaited: false, ran: () => enter({ background: true, clock, stack: '' }) };
}

function inBackground() {
  const cause = running();
  return cause !== null && cause.background;
}

/** @type {Map<number, () => void>} How to end the job of each timer. Time-outs and intervals share their ids. */
const timerJobs = new Map();
/** @type {Map<number, () => void>} */
const frameJobs = new Map();

/** @param {Map<number, () => void>} ends @param {number} id */
function endJob(ends, id) {
  const end = ends.get(id);
  ends.delete(id);
  if (end) end();
}

/**
 * Sets a timer that runs once.
 * @param {(callback: Function) => number} set
 * @param {Function} callback
 * @param {{awaited: boolean, ran: () => void}} plan
 * @param {Map<number, () => void>} ends
 * @param {() => () => void} startJob
 */
function setOnce(set, callback, plan, ends, startJob) {
  const id = set(/** @this {unknown} @param {unknown[]} args */ function (...args) {
    endJob(ends, id);
    plan.ran();
    return Reflect.apply(callback, this, args);
  });
  if (plan.awaited) ends.set(id, startJob());
  return id;
}

replace(window, 'setTimeout', function setTimer(native, self, [callback, ...rest]) {
  const set = (/** @type {unknown} */ wrapped) => Reflect.apply(native, self, [wrapped, ...rest]);
  const delay = Number(rest[0]) || 0;
  if (typeof callback !== 'function') {
    // Older pages give source text, which cannot be wrapped, so only its time is awaited.
    const text = String(callback);
    const id = set(callback);
    const repeats = !running() && repeaters.has(text);
    repeaters.add(text);
    if (!inBackground() && delay <= LONGEST_TIMER && !repeats) timerJobs.set(id, awaitJob(delay, delay + IMMEDIATE));
    return id;
  }
  let plan = planUnawaited(delay);
  if (!inBackground() && delay <= LONGEST_TIMER) {
    plan = delay <= IMMEDIATE ? planImmediate() : planTimer(callback, delay, callers(setTimer));
  } else if (running() && !inBackground() && delay <= LONGEST_DELAY) {
    plan = { awaited: true, ran: () => enter({ background: !isAwaited(delay), stack: '' }) };
  }
  return setOnce(set, callback, plan, timerJobs, () => awaitJob(delay, Infinity));
});

replace(window, 'requestAnimationFrame', function setFrame(native, self, [callback]) {
  const set = (/** @type {unknown} */ wrapped) => Reflect.apply(native, self, [wrapped]);
  if (typeof callback !== 'function') return set(callback);
  const plan = inBackground() ? planUnawaited(0) : planTimer(callback, 0, callers(setFrame));
  return setOnce(set, callback, plan, frameJobs, () => awaitJob(0, LONGEST_FRAME));
});

replace(window, 'setInterval', function setRepeating(native, self, [callback, ...rest]) {
  if (typeof callback !== 'function') return Reflect.apply(native, self, [callback, ...rest]);
  const delay = Number(rest[0]) || 0;
  const animates = !inBackground() && delay <= FAST && inGrace() > 0;
  const until = animates ? now() + inGrace() : 0;
  // Some libraries debounce with an interval that clears itself, so the first tick after an input is awaited.
  const name = running() && !inBackground() && inGrace() > -LONGEST_TIMER ? callers(setRepeating) : '';
  const mayRunOnce = name !== '' && !repeaters.has(name) && delay <= LONGEST_DELAY;
  const firstWait = delay <= LONGEST_DEBOUNCE ? delay : LONGEST_TIMER + delay;
  let ticks = 0;
  const id = Reflect.apply(native, self, [/** @this {unknown} @param {unknown[]} args */ function (...args) {
    ticks++;
    if (ticks > 1) repeaters.add(name);
    if (!animates) endJob(timerJobs, id);
    const background = now() >= until && !(ticks === 1 && mayRunOnce && isAwaited(firstWait));
    enter({ background, clock: background, stack: '' });
    return Reflect.apply(callback, this, args);
  }, ...rest]);
  if (animates) timerJobs.set(id, awaitJob(0, inGrace()));
  else if (mayRunOnce) timerJobs.set(id, awaitJob(firstWait, Infinity));
  return id;
});

for (const [name, ends] of Object.entries({ clearTimeout: timerJobs, clearInterval: timerJobs, cancelAnimationFrame: frameJobs })) {
  replace(window, name, (native, self, args) => {
    endJob(ends, Number(args[0]));
    return Reflect.apply(native, self, args);
  });
}

// Frameworks draw in slices, and hand each to the next through a port.
replace(MessagePort.prototype, 'postMessage', (native, self, args) => {
  const result = Reflect.apply(native, self, args);
  if (!inBackground()) postTask(awaitJob(0, LONGEST_FRAME), { priority: 'background' });
  return result;
});
