// @ts-check
// Tells the work that an action started from the work that a page does for ever.
// The files of this folder share one scope in the page's own world, because only there can its timers be seen.
// The page can therefore mislead them, but only about when it is ready.
/* exported awaitJob, callers, dropJobs, enter, inGrace, isAwaited, now, onAction, postTask, replace, running */

/**
 * What the running script is a consequence of.
 * @typedef {object} Context
 * @property {boolean} background is set if a clock or another endless loop led to it
 * @property {string} stack names the functions that led to it
 * @property {boolean} [clock] is set if a timer that repeats led to it, and no word from the site
 * @property {number} [since] is when its unbroken chain of immediate timers began
 */
/** @typedef {{delay: number, until: number}} Job is awaited until it is done, but not past its time. */

/** How long after an input even work that repeats is awaited, since animations do that, in milliseconds. */
const GRACE = 700;

const now = performance.now.bind(performance);
const scheduler = Reflect.get(window, 'scheduler');
const postTask = scheduler.postTask.bind(scheduler);

/** @type {Set<Job>} */
const jobs = new Set();
/** @type {(() => void)[]} These run whenever an action begins or ends. */
const onAction = [];
/** @type {Context | null} */
let context = null;
let lastInput = -Infinity;
/** Whether the page has put anything off since the worker last asked. */
let reacted = false;
/** The longest delay that the worker last said it waits for. */
let longestAwaited = 3000;

/** Returns the context of the running script, or null if something unknown started it. */
function running() {
  return context;
}

/**
 * Sets the context for the rest of this task, its promises included.
 * @param {Context} next
 */
function enter(next) {
  if (!context) postTask(() => { context = null; }, { priority: 'user-blocking' });
  context = next;
}

/**
 * Makes the page busy, and returns the function that ends that.
 * @param {number} delay is how long the job is expected to take
 * @param {number} life is how long it is awaited at most
 */
function awaitJob(delay, life) {
  const job = { delay, until: now() + life };
  jobs.add(job);
  reacted = true;
  return () => { jobs.delete(job); };
}

/** @param {number} longest is the longest delay of the jobs that stay */
function dropJobs(longest) {
  jobs.forEach((job) => job.delay > longest && jobs.delete(job));
}

/** @param {number} delay */
function isAwaited(delay) {
  return delay <= longestAwaited;
}

/** Returns how much of the grace after the last input is left. */
function inGrace() {
  return lastInput + GRACE - now();
}

/**
 * Returns the stack of whoever called the function, one frame to a line.
 * @param {Function} callee
 */
function callers(callee) {
  const trace = { stack: '' };
  Reflect.get(Error, 'captureStackTrace')(trace, callee);
  return String(trace.stack).replace(/^.*\n/, '');
}

/**
 * Puts a function of ours in front of one of the browser's, which still looks native to the page.
 * @param {any} owner
 * @param {string} name
 * @param {(native: Function, self: any, args: any[]) => unknown} apply
 */
function replace(owner, name, apply) {
  if (typeof owner[name] === 'function') owner[name] = new Proxy(owner[name], { apply });
}

// The worker's own world speaks to this one by events on an object that both can reach.
performance.addEventListener('ambit-input', () => {
  lastInput = now();
  onAction.forEach((reset) => reset());
  enter({ background: false, stack: '' });
});

performance.addEventListener('ambit-busy', (question) => {
  longestAwaited = /** @type {CustomEvent<number>} */ (question).detail;
  jobs.forEach((job) => job.until < now() && jobs.delete(job));
  if (Array.from(jobs).some((job) => isAwaited(job.delay))) question.preventDefault();
});

performance.addEventListener('ambit-reacted', (question) => {
  if (reacted) question.preventDefault();
  reacted = false;
});

performance.addEventListener('ambit-clock', (question) => {
  if (context && context.clock) question.preventDefault();
});

performance.addEventListener('ambit-ready', () => onAction.forEach((reset) => reset()));
