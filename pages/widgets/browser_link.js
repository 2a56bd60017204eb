// The page's link with its browser. It keeps the choices, starts downloads, and makes each click wait its turn.

const STORE = "cutline choices";
const CONTROLS = [
  ".stButton button",
  "[data-testid=stPageLink] a",
  "[data-testid=stTopNavLink]",
  "[data-testid=stButtonGroup] button",
  ".stCheckbox label",
  ".cl button",
].join();
const TEXT_BOXES = "input:is([type=text], [type=number]):not([role=combobox]), textarea";
const SETTLING = 1500; // A run that was under way can end just after an edit, so an edit counts as new for this long.
const DOUBLE_CLICK = 300;

// A box sends its text only when it loses the focus, which is after the click that takes it has begun. So such a
// click is held back until the server has drawn the page for the new text, and is then made on that page.
class Clicks {
  constructor() {
    Object.assign(this, { edited: -Infinity, drawn: 0, turn: Date.now() });
    const on = (type, handler) => window.addEventListener(type, (event) => event.isTrusted && handler(event), true);
    on("change", ({ target }) => target.type !== "file" && (this.edited = performance.now()));
    on("pointerdown", (event) => this.pressed(event));
    on("pointerup", (event) => this.released(event));
    on("pointercancel", () => (this.press = null));
    on("mousedown", (event) => this.press && stop(event));
    on("click", (event) => this.clicked(event));
    on("keydown", (event) => this.keyed(event));
    on("keyup", (event) => this.held && event.key === " " && event.target.closest?.(CONTROLS) && stop(event));
  }

  get isBehind() {
    return this.edited > this.drawn || performance.now() - this.edited < SETTLING;
  }

  pressed(event) {
    const control = event.button === 0 && event.target.closest?.(CONTROLS);
    this.press = null;
    if (!control) return;
    // On a phone, a tap on a button may leave the focus where it is.
    if (document.activeElement?.matches(TEXT_BOXES)) document.activeElement.blur();
    if (!this.isBehind || this.isSecond(event)) return;
    this.press = { control, find: finder(control), x: event.clientX, y: event.clientY };
    stop(event);
  }

  released(event) {
    if (!this.press) return;
    stop(event);
    if (Math.hypot(event.clientX - this.press.x, event.clientY - this.press.y) < 30) this.hold(this.press.find);
  }

  // The second half of a double-click would land on whatever has taken the button's place.
  isSecond({ clientX, clientY, detail }) {
    const { time, x, y } = this.last ?? {};
    return Math.hypot(clientX - x, clientY - y) < 10 && (detail > 1 || performance.now() - time < DOUBLE_CLICK);
  }

  clicked(event) {
    const isButton = event.detail && event.target.closest?.(".stButton button, .stFormSubmitButton button");
    const isSecond = event.detail && this.isSecond(event) && (isButton || this.last.isButton);
    if (this.press || isSecond) stop(event);
    if (isSecond) this.last.time = performance.now();
    else if (event.detail) this.last = { time: performance.now(), x: event.clientX, y: event.clientY, isButton };
    this.press = null;
  }

  keyed(event) {
    const control = event.key === "Enter" || event.key === " " ? event.target.closest?.(CONTROLS) : null;
    if (!control || !this.isBehind) return;
    stop(event);
    this.hold(finder(control));
  }

  hold(find) {
    this.held = find;
    const turn = ++this.turn;
    // After the edit has been sent, so that the run which answers this has seen it.
    setTimeout(() => this.send("turn", turn), 30);
  }

  // Called at the end of each run. A click is dropped if the text before it was refused.
  finished({ turn, refused }) {
    this.drawn = performance.now();
    if (!this.held || turn !== this.turn) return;
    const find = this.held;
    // A new turn, so that the next run doesn't make this click again. It counts as held until it is made.
    Object.assign(this, { turn: turn + 1, edited: -Infinity });
    setTimeout(() => {
      if (this.held === find) this.held = null;
      // A click on a checkbox's label would count twice: for the label, and for the input that it stands for.
      if (!refused) (find()?.querySelector("input") ?? find())?.click();
    }, 30);
  }
}

function stop(event) {
  event.stopImmediatePropagation();
  if (event.cancelable) event.preventDefault();
}

// Finds a control again on the new page, where it may have moved, or been drawn afresh.
function finder(control) {
  const nameOf = (one) =>
    one.closest(".cl")
      ? [one.name, one.dataset.cell, one.closest("[data-place]")?.dataset.place, one.ariaLabel].join()
      : [one.closest("[class*=st-key-]")?.className.match(/st-key-\S+/), one.closest(".stButton") ? "" : one.textContent].join();
  const name = nameOf(control);
  return () => [control, ...document.querySelectorAll(CONTROLS)].find((one) => one.isConnected && nameOf(one) === name);
}

// The cookie tells the server, before it draws anything, that there are choices to ask for.
function keep(choices) {
  try {
    if (choices) localStorage.setItem(STORE, choices);
    else localStorage.removeItem(STORE);
  } catch {
    choices = null; // Storage is full, or turned off.
  }
  document.cookie = `cutline_kept_${location.port}=1; Path=/; SameSite=Lax; Max-Age=${choices ? 365 * 86400 : 0}`;
}

function kept() {
  try {
    return localStorage.getItem(STORE) ?? "";
  } catch {
    return "";
  }
}

// Streamlit leaves the old page up when a restarted server is back, and has no public way to say so. A test guards this one.
function whenReconnected(action) {
  const state = "data-test-connection-state";
  const observer = new MutationObserver(([{ target }]) => target.getAttribute(state) === "CONNECTED" && action());
  observer.observe(document.body, { subtree: true, attributeFilter: [state] });
}

function newLink() {
  const clicks = new Clicks();
  whenReconnected(() => clicks.hold(() => null));
  return { clicks };
}

export default function ({ data, setStateValue, setTriggerValue }) {
  const link = (window.cutlineLink ??= newLink());
  if (link.run === data.run) return;
  link.run = data.run;
  link.clicks.send = setStateValue;
  link.clicks.finished(data);
  document.dispatchEvent(new Event("cutline run ended"));
  if (data.asks) setTriggerValue("kept", { text: kept() });
  else if (data.keep !== (kept() || null)) keep(data.keep);
  if (data.download && data.download !== link.download) {
    link.download = data.download;
    download("", data.download);
  }
}
