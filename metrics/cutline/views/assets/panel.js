// Paints the live panel. Python has worked out every number for every stop, so there are no formulas here.

const COMMIT_DELAY = 250; // Each arrow key fires "change", and one call to the server is enough.
const RESIZE_DELAY = 250;
// Where a live number goes in a text: a model's place or none, a key, and a format or none.
const BLANK = /\ue000(\d*) (\w+) (\w*)\ue000/g;

// These follow wording.py.
const NUDGE = 1 + 1e-14;
const fixed = (value, places) => (value * NUDGE).toFixed(places).replace(/\d(?=(\d{3})+(\.|$))/g, "$&,");
const extreme = (value, low, high) => (value > 0 && value < 0.0005 ? low : value >= 0.9995 && value < 1 ? high : "");
const FORMATS = {
  figure: (value) => extreme(value, "<0.001", ">0.999") || fixed(value, 3),
  percent: (value) => extreme(value, "<0.1%", ">99.9%") || `${fixed(value * 100, 1).replace(/\.0$/, "")}%`,
  points: (value) => FORMATS.percent(value).replace("%", " points"),
  count: (value) => fixed(value, Math.abs(value) >= 1000 ? 0 : 2).replace(/\.00$/, ""),
  amount: (value) => (Math.abs(value) < 10 ? FORMATS.figure(value) : FORMATS.count(value)),
  whole: (value) => FORMATS.count(value >= 10 ? Math.round(value) : value),
  money: (value, currency) => `${value <= -0.005 ? "−" : ""}${currency}${FORMATS.count(Math.abs(value))}`,
  exact: (value) => String(value).replace("Infinity", "inf"),
};

const unpack = (text) => new Float64Array(bytesOf(text).buffer);
const written = (value, format, currency) => (Number.isNaN(value) ? "–" : FORMATS[format](value, currency));

// It is drawn again only for a new size or theme. While the slider moves, only its markers do.
class LiveChart extends Chart {
  constructor(card, panel) {
    super(card, panel.data.charts[card.dataset.figure], panel.data.plotly);
    Object.assign(this, { panel, markers: [...card.querySelectorAll(".cl-chart > i")] });
  }

  traces() {
    return super.traces().map(({ meta, ...trace }) => {
      const { series } = this.panel.models[meta?.model ?? this.panel.view.focus];
      return meta ? { ...trace, x: series[meta.x], y: series[meta.y] } : trace;
    });
  }

  picture() {
    const escaped = (text) => JSON.stringify(text).slice(1, -1).replace(/</g, "&lt;");
    return JSON.parse(this.panel.filled(JSON.stringify(this.figure.picture), placeOf(this.card), escaped));
  }

  async draw() {
    await super.draw();
    this.placeMarkers();
  }

  // A remark that comes or goes beside it changes its height. Drawing takes several frames, so it waits for the hand to rest.
  resized() {
    clearTimeout(this.resizing);
    const isMoving = this.drawnFor && performance.now() - this.panel.movedAt < RESIZE_DELAY;
    if (isMoving) this.resizing = setTimeout(() => this.resized(), RESIZE_DELAY);
    else if (!this.closed) this.redraw();
  }

  // Plotly has no public way from data to pixels. A browser test guards this one.
  pixel(side, value) {
    const axis = this.plot._fullLayout[`${side}axis`];
    return axis._offset + axis.l2p(value);
  }

  placeMarkers() {
    const { panel, figure } = this;
    if (!this.plot?._fullLayout) return;
    for (const marker of this.markers) {
      const place = Number(marker.dataset.place ?? panel.view.focus);
      const x = this.pixel("x", panel.value(figure.x, place));
      const y = figure.y ? this.pixel("y", panel.value(figure.y, place)) : this.plot._fullLayout.yaxis._offset;
      if (!figure.y) marker.style.height = `${this.plot._fullLayout.yaxis._length}px`;
      marker.style.visibility = Number.isFinite(x + y) ? "visible" : "hidden";
      marker.style.transform = `translate(${x}px, ${y}px)`;
      marker.classList.toggle("cl-focus", place === panel.view.focus);
    }
  }

  // The model and the stop that are nearest to a click.
  nearest({ clientX, clientY }) {
    if (!this.plot._fullLayout) return null;
    const { left, top } = this.frame.getBoundingClientRect();
    const { x, y } = this.figure;
    let nearest = null;
    for (const marker of this.markers) {
      const place = Number(marker.dataset.place ?? this.panel.view.focus);
      const { series } = this.panel.models[place];
      series[x].forEach((along, stop) => {
        const down = y ? this.pixel("y", series[y][stop]) + top - clientY : 0;
        const distance = Math.hypot(this.pixel("x", along) + left - clientX, down);
        if (distance < (nearest?.distance ?? Infinity)) nearest = { distance, place, stop };
      });
    }
    return nearest;
  }
}

const placeOf = (element) => element.closest("[data-place]")?.dataset.place;

class Panel {
  // `server` has commit(view), open(cell) and moved(). The offline report has none.
  constructor(data, server) {
    // Its two parts can stand apart on a page.
    const [root, body] = [data.html, data.body].map((innerHTML) => Object.assign(document.createElement("div"), { innerHTML }));
    Object.assign(this, { root, body, data, server, found: {} });
    this.axes = data.axes.map(unpack);
    const unpacked = (packed) => Object.fromEntries(Object.entries(packed).map(([key, text]) => [key, unpack(text)]));
    this.models = data.models.map((one) => ({ ...one, series: unpacked(one.series), lower: unpacked(one.lower) }));
    this.view = structuredClone(data.view);
    this.told = JSON.stringify(this.view);
    this.slider = root.querySelector("[name=threshold]");
    this.reviewSlider = root.querySelector("[name=review]");
    this.exact = root.querySelector("[name=exact]");
    this.numbers = this.all("[data-metric]").map((element) => ({ element, place: placeOf(element) }));
    this.charts = this.all("[data-figure]").map((card) => new LiveChart(card, this));
    this.listen();
    this.showFocus();
  }

  // The markup never changes, so each search is made once.
  all(selector) {
    return (this.found[selector] ??= [this.root, this.body].flatMap((part) => [...part.querySelectorAll(selector)]));
  }

  get isAhead() {
    return JSON.stringify(this.view) !== this.told;
  }

  filled(text, own = this.view.focus, escaped = (plain) => plain) {
    return text.replace(BLANK, (_, place, key, format) => {
      if (key === "name") return escaped(this.models[place || own].name);
      const value = key === "along" ? this.along : this.value(key, place || own);
      return escaped(format ? written(value, format) : Number.isNaN(value) ? "" : FORMATS.exact(value));
    });
  }

  // How far along the track the threshold is, in percent.
  get along() {
    return (100 * this.view.at[this.axis]) / (this.axes[this.axis].length - 1 || 1);
  }

  // A figure that depends on both handles comes as a part for each, or as the quotient of two such figures.
  value(key, place = this.view.focus) {
    const { axis, series, lower } = this.models[place];
    const [top, bottom] = this.data.quotients[key] ?? [];
    if (top) return this.value(top, place) / this.value(bottom, place);
    const upper = series[key][series[key].length === 1 ? 0 : this.view.at[axis]];
    return key in lower ? upper + lower[key][this.lowStop(axis)] : upper;
  }

  // The review band ends at the threshold, so the threshold pushes its lower edge along.
  lowStop(axis) {
    return this.reviewSlider ? Math.min(this.view.low[axis], this.view.at[axis]) : this.view.at[axis];
  }

  get axis() {
    return this.models[this.view.focus].axis;
  }

  listen() {
    const on = (selector, type, handler) =>
      this.all(selector).forEach((element) => element.addEventListener(type, (event) => handler(element, event)));
    on("input[type=range]", "input", () => (this.movedAt = performance.now()));
    on("[name=threshold]", "input", (slider) => this.moveTo(Number(slider.value)));
    on("[name=review]", "input", (slider) => {
      this.view.low[this.axis] = Math.min(Number(slider.value), this.view.at[this.axis]);
      this.paint();
    });
    on("input[type=range]", "pointerdown", () => clearTimeout(this.waiting));
    const commitSoon = (delay) => {
      clearTimeout(this.waiting);
      this.waiting = setTimeout(() => this.commit(), delay);
    };
    on("input[type=range]", "change", () => commitSoon(this.byKeyboard ? COMMIT_DELAY : 0));
    on("input[type=range]", "keydown", () => (this.byKeyboard = true));
    // A press holds back what was waiting, and fires no "change" unless it moves the handle.
    for (const type of ["pointerup", "pointercancel"]) {
      on("input[type=range]", type, () => {
        this.byKeyboard = false;
        if (this.isAhead) commitSoon(0);
      });
    }
    on("input[type=range]", "blur", () => this.waiting && this.commit());
    on("[name=exact]", "change", (box) => this.typed(box));
    on("[name=beta]", "change", (box) => box.reportValidity() && this.commit({ beta: box.valueAsNumber }));
    // Only the server has the figures of a model that isn't among these.
    on("[name=focus]", "change", ({ value }) => (isNaN(value) ? this.commit({ other: value }) : this.pick(value)));
    on("[name=model]", "click", (button) => this.pick(placeOf(button)));
    on("[data-chart]", "click", (frame, event) => {
      const nearest = this.charts.find((chart) => chart.frame === frame).nearest(event);
      if (!nearest) return;
      this.view.at[this.models[nearest.place].axis] = nearest.stop;
      // Where all follow one model, that one stays in focus.
      this.pick(this.data.is_matched ? this.view.focus : nearest.place);
    });
    on("[data-sheet]", "click", (button) => downloadText(button.name, this.filled(this.data.sheets[button.dataset.sheet])));
    on("button[data-cell]", "click", (cell) => this.server.open(cell.dataset.cell));
    on("[name=reset]", "click", () => {
      this.view = structuredClone(this.data.view);
      this.showFocus();
    });
  }

  pick(place) {
    this.showFocus(Number(place));
    this.commit();
  }

  commit(more = {}) {
    clearTimeout(this.waiting);
    this.waiting = null;
    this.view.low = this.view.low.map((_, axis) => this.lowStop(axis));
    const [thresholds, reviews] = [this.view.at, this.view.low].map((stops) =>
      this.models.map(({ axis }) => FORMATS.exact(this.axes[axis][stops[axis]])),
    );
    this.told = JSON.stringify(this.view);
    this.server?.commit({ thresholds, reviews, focus: this.view.focus, ...more });
  }

  moveTo(stop) {
    this.view.at[this.axis] = stop;
    this.paint();
  }

  typed(box) {
    // The server has the one parser of typed numbers. Only the offline report must manage by itself.
    if (this.server) return this.commit({ typed: box.value });
    const text = box.value.trim().replace(/,(?=\d{3}(\D|$))(?<=[1-9]\d*,)/g, "").replace(",", ".").replace("−", "-").replace(/inf$/i, "Infinity").replace(/ ?%$/, "e-2");
    // Stops rise towards flagging less, so they are negated where a low score means positive.
    const wanted = text === "" ? NaN : this.models[this.view.focus].sign * Number(text);
    box.setCustomValidity(Number.isNaN(wanted) ? "Type a number, such as 0.35." : "");
    if (!box.reportValidity()) return;
    const stops = this.axes[this.axis];
    // Only the stops have counts, so the box then shows the stop that was taken.
    const above = stops.findIndex((stop) => stop >= wanted);
    this.moveTo(above < 0 ? stops.length - 1 : above);
  }

  showFocus(place = this.view.focus) {
    this.view.focus = place;
    for (const element of this.all("[data-in-focus]")) element.hidden = Number(element.dataset.inFocus) !== place;
    for (const row of this.all(":is(tr, section)[data-place]")) row.classList.toggle("cl-focus", Number(row.dataset.place) === place);
    for (const select of this.all("[name=focus]")) select.value = place;
    for (const slider of this.all("input[type=range]")) slider.max = this.axes[this.axis].length - 1;
    this.paint();
    for (const chart of this.charts) if (chart.frame && !chart.figure.y) chart.draw();
  }

  paint() {
    for (const { element, place } of this.numbers) {
      const value = this.value(element.dataset.metric, place);
      if (element.dataset.value === String(value)) continue;
      const { format, currency } = element.dataset;
      element.dataset.value = value;
      // A new text node would make the browser build that part of its layout again.
      const text = element.firstChild ?? element.appendChild(new Text());
      text.data = written(value, format, currency);
    }
    this.paintSlider();
    this.paintRemarks();
    this.paintIcons();
    this.paintChoices();
    this.paintWhiskers();
    for (const chart of this.charts) chart.placeMarkers();
    this.server?.moved();
  }

  paintSlider() {
    if (!this.slider) return;
    const place = (slider, at, key, position) => {
      slider.value = at;
      slider.setAttribute("aria-valuetext", FORMATS.exact(this.value(key)));
      slider.parentElement.style.setProperty(position, `${(100 * at) / (slider.max - 0 || 1)}%`);
    };
    const stop = this.view.at[this.axis];
    place(this.slider, stop, "threshold", "--at");
    if (this.reviewSlider) place(this.reviewSlider, this.lowStop(this.axis), "review_from", "--low");
    for (const figure of this.all("[data-stop]")) figure.classList.toggle("cl-flagged", figure.dataset.stop >= stop);
    if (this.exact) {
      this.exact.value = FORMATS.exact(this.value("threshold"));
      this.exact.setCustomValidity("");
    }
  }

  paintRemarks() {
    const column = (key) => this.models.map((_, place) => this.value(key, place));
    const best = {};
    for (const cell of this.all("[data-ranked]")) {
      const key = cell.dataset.metric;
      best[key] ??= Math.max(...column(key).filter((value) => !Number.isNaN(value)));
      cell.classList.toggle("cl-best", this.models.length > 1 && Number(cell.dataset.value) === best[key]);
    }
    for (const remark of this.all("[data-rank-differently]")) {
      const [first, second] = remark.dataset.rankDifferently.split(" ").map(column);
      const swapped = (a) => first.some((_, b) => first[a] > first[b] + 1e-12 && second[a] < second[b] - 1e-12);
      remark.hidden = !first.some((_, a) => swapped(a));
    }
    for (const reason of this.all("[data-undefined]")) {
      const key = reason.dataset.undefined;
      reason.hidden = !("own" in reason.dataset ? [this.value(key)] : column(key)).some(Number.isNaN);
    }
    for (const ending of this.all("[data-unless-one]")) ending.hidden = this.value(ending.dataset.unlessOne) === 1;
  }

  paintIcons() {
    let [icon] = this.all(".cl-crowd > :first-child");
    for (const entry of this.all("[data-icons]")) {
      const name = `cl-${entry.dataset.icons}`;
      for (let left = this.value(`${entry.dataset.icons}_per_1000`); left > 0; left--, icon = icon.nextSibling) {
        if (icon.className !== name) icon.className = name;
      }
    }
  }

  paintChoices() {
    for (const texts of this.all("[data-pick]")) {
      const picked = texts.children[this.value(texts.dataset.pick)];
      for (const text of texts.children) text.hidden = text !== picked;
    }
  }

  // With a second key, the track has that figure's scale, and a line at its value.
  paintWhiskers() {
    for (const track of this.all("[data-dots]")) {
      const [key, whole] = track.dataset.dots.split(" ");
      const [bar, dot, line] = track.children;
      const [at, low, high] = ["", "_low", "_high"].map((end) => this.value(key + end, placeOf(track)));
      const scale = 100 / (whole ? this.value(`${whole}_scale`) : 1);
      track.style.visibility = Number.isNaN(at) ? "hidden" : "";
      track.title = `95% interval: ${written(low, "percent")} to ${written(high, "percent")}`;
      bar.style.clipPath = `inset(0 ${100 - high * scale}% 0 ${low * scale}%)`;
      dot.style.transform = `translateX(${at * scale}%)`;
      if (whole) line.style.transform = `translateX(${this.value(whole) * scale}%)`;
    }
  }

  redraw() {
    for (const chart of this.charts) chart.redraw();
  }

  close() {
    clearTimeout(this.waiting);
    for (const chart of this.charts) chart.close();
    this.root.remove();
    this.body.remove();
  }
}
