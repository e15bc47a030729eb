// @ts-check
// The worker stops a gated page's writes from outside, and cannot do so while the page is being closed
// or once the worker has gone. For those two cases the page cuts itself off from the network.

/** The number of cores that the browser reports for as long as the worker is attached. The twin of leashMark in gate_stop.go. */
const LEASH_MARK = 7;

const cores = () => Reflect.get(Navigator.prototype, 'hardwareConcurrency', navigator);
const leashed = cores() === LEASH_MARK;
let cut = false;

function cutOff() {
  if (cut || !document.documentElement) return;
  cut = true;
  const policy = document.createElement('meta');
  policy.httpEquiv = 'Content-Security-Policy';
  policy.content = "connect-src 'none'; form-action 'none'";
  (document.head || document.documentElement.appendChild(document.createElement('head'))).append(policy);
}

function checkLeash() {
  if (leashed && cores() !== LEASH_MARK) cutOff();
}

/** @type {[any, string][]} */
const senders = [[window, 'fetch'], [XMLHttpRequest.prototype, 'send'], [Navigator.prototype, 'sendBeacon'], [HTMLFormElement.prototype, 'submit']];
for (const [owner, name] of senders) {
  owner[name] = new Proxy(owner[name], {
    apply(native, self, args) {
      checkLeash();
      if (!cut) return Reflect.apply(native, self, args);
      // A document that is being closed may take no new policy.
      if (name === 'sendBeacon') return false;
      const failure = new TypeError('Failed to fetch');
      if (name === 'fetch') return Promise.reject(failure);
      throw failure;
    },
  });
}

// The browser sends such a request after its page has gone. Without it, pages use a beacon.
Reflect.deleteProperty(window, 'fetchLater');

addEventListener('submit', checkLeash, true);
addEventListener('pagehide', cutOff, true);
// A policy cannot be taken back, so a page that returns from the history is loaded anew.
addEventListener('pageshow', () => cut && location.reload(), true);
