// Paints the live panel. Python has worked out every number for every stop, so there are no formulas here.

const COMMIT_DELAY = 250; // Each arrow key fires "change", and one call to the server is enough.
const CLEAR = "rgba(0,0,0,0)";

// These follow wording.py.
const NUDGE = 1 + 1e-14;
const fixed = (value, places) => (value * NUDGE).toFixed(places).replace(/\d(?=(\d{3})+(\.|$))/g, "$&,");
const extreme = (value, low, high) => (value > 0 && value < 0.0005 ? low : value >= 0.9995 && value < 1 ? high : "");
const FORMATS = {
  figure: (value) => extreme(value, "<0.001", ">0.999") || fixed(value, 3),
  percent: (value) => extreme(value, "<0.1%", ">99.9%") || `${fixed(value * 100, 1).replace(/\.0$/, "")}%`,
  count: (value) => fixed(value, Math.abs(value) >= 1000 ? 0 : 2).replace(/\.00$/, ""),
  amount: (value) => (Math.abs(value) < 10 ? FORMATS.figure(value) : FORMATS.count(value)),
  whole: (value) => FORMATS.count(value >= 10 ? Math.round(value) : value),
  money: (value, currency) => `${value <= -0.005 ? "−" : ""}${currency}${FORMATS.count(Math.abs(value))}`,
  exact: (value) => String(value).replace("Infinity", "inf"),
};

function unpack(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Float64Array(bytes.buffer);
}

export class Panel {
  // `server` has commit(view) and open(cell). The offline report has none.
  constructor(root, data, plotly, server) {
    Object.assign(this, { root, data, server });
    root.innerHTML = data.html;
    this.axes = data.axes.map(unpack);
    const unpacked = (packed) => Object.fromEntries(Object.entries(packed).map(([key, text]) => [key, unpack(text)]));
    this.models = data.models.map((one) => ({ ...one, series: unpacked(one.series), lower: unpacked(one.lower) }));
    this.view = structuredClone(data.view);
    this.slider = root.querySelector("[name=threshold]");
    this.reviewSlider = root.querySelector("[name=review]");
    this.exact = root.querySelector("[name=exact]");
    this.numbers = this.all("[data-metric]").map((element) => ({
      element,
      place: element.closest("[data-place]")?.dataset.place,
    }));
    this.charts = this.all("[data-chart]").map((frame) => ({
      ...data.charts[frame.dataset.chart],
      frame,
      plot: frame.firstElementChild,
      markers: [...frame.querySelectorAll(":scope > i")],
    }));
    this.listen();
    this.showFocus();
    plotly.then((library) => this.watchCharts(library));
  }

  all(selector) {
    return [...this.root.querySelectorAll(selector)];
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
    const tell = (change) => (element, event) => {
      change(element, event);
      this.commit();
    };
    on("[name=threshold]", "input", (slider) => this.moveTo(Number(slider.value)));
    on("[name=review]", "input", (slider) => {
      this.view.low[this.axis] = Math.min(Number(slider.value), this.view.at[this.axis]);
      this.paint();
    });
    on("input[type=range]", "pointerdown", () => clearTimeout(this.waiting));
    on("input[type=range]", "change", () => {
      clearTimeout(this.waiting);
      this.waiting = setTimeout(() => this.commit(), this.byKeyboard ? COMMIT_DELAY : 0);
    });
    on("input[type=range]", "keydown", () => (this.byKeyboard = true));
    on("input[type=range]", "pointerup", () => (this.byKeyboard = false));
    on("input[type=range]", "blur", () => this.waiting && this.commit());
    on("[name=exact]", "change", (box) => this.typed(box));
    on("[name=beta]", "change", (box) => box.reportValidity() && this.commit({ beta: box.valueAsNumber }));
    on("[name=focus]", "change", tell((select) => this.showFocus(Number(select.value))));
    on("[name=model]", "click", tell((button) => this.showFocus(Number(button.closest("tr").dataset.place))));
    on("[data-chart]", "click", tell((frame, event) => this.clicked(frame, event)));
    on("button[data-cell]", "click", (cell) => this.server.open(cell.dataset.cell));
    on("[name=reset]", "click", () => {
      this.view = structuredClone(this.data.view);
      this.showFocus();
    });
  }

  commit(more = {}) {
    clearTimeout(this.waiting);
    this.waiting = null;
    this.view.low = this.view.low.map((_, axis) => this.lowStop(axis));
    const [thresholds, reviews] = [this.view.at, this.view.low].map((stops) =>
      this.models.map(({ axis }) => FORMATS.exact(this.axes[axis][stops[axis]])),
    );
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
    for (const row of this.all("tr[data-place]")) row.classList.toggle("cl-focus", Number(row.dataset.place) === place);
    for (const select of this.all("[name=focus]")) select.value = place;
    for (const slider of this.all("input[type=range]")) slider.max = this.axes[this.axis].length - 1;
    this.paint();
    for (const chart of this.charts) if (!chart.y) this.draw(chart);
  }

  paint() {
    for (const { element, place } of this.numbers) {
      const value = this.value(element.dataset.metric, place);
      if (element.dataset.value === String(value)) continue;
      const { format, currency } = element.dataset;
      element.dataset.value = value;
      element.textContent = Number.isNaN(value) ? "–" : FORMATS[format](value, currency);
    }
    this.paintSlider();
    this.paintRemarks();
    this.paintIcons();
    this.paintGroups();
    for (const chart of this.charts) this.placeMarkers(chart);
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
    for (const cell of this.all("[data-ranked]")) {
      const values = column(cell.dataset.metric).filter((value) => !Number.isNaN(value));
      cell.classList.toggle("cl-best", this.models.length > 1 && Number(cell.dataset.value) === Math.max(...values));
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
    let icon = this.root.querySelector(".cl-crowd > i");
    for (const entry of this.all("[data-icons]")) {
      const name = `cl-${entry.dataset.icons}`;
      for (let left = this.value(`${entry.dataset.icons}_per_1000`); left > 0; left--, icon = icon.nextSibling) {
        if (icon.className !== name) icon.className = name;
      }
    }
  }

  paintGroups() {
    for (const texts of this.all("[data-pick]")) {
      const picked = texts.children[this.value(texts.dataset.pick)];
      for (const text of texts.children) text.hidden = text !== picked;
    }
    for (const track of this.all("[data-dots]")) {
      const [key, whole] = track.dataset.dots.split(" ");
      const [line, bar, dot] = track.children;
      const along = (one) => (100 * this.value(one)) / this.value(`${whole}_scale`);
      const [all, low, high, at] = [whole, `${key}_low`, `${key}_high`, key].map(along);
      track.style.visibility = Number.isNaN(at) ? "hidden" : "";
      line.style.transform = `translateX(${all}%)`;
      bar.style.clipPath = `inset(0 ${100 - high}% 0 ${low}%)`;
      dot.style.transform = `translateX(${at}%)`;
    }
  }

  watchCharts(library) {
    if (this.closed) return;
    this.plotly = library;
    this.sizes = new ResizeObserver(() => this.redraw());
    for (const chart of this.charts) this.sizes.observe(chart.frame);
  }

  // Charts are drawn again only for a new size or theme. While the slider moves, only their markers do.
  redraw() {
    for (const chart of this.charts) if (chart.drawnFor !== this.surroundings(chart)) this.draw(chart);
  }

  surroundings({ frame }) {
    return `${frame.clientWidth} ${frame.clientHeight} ${getComputedStyle(frame).color}`;
  }

  draw(chart) {
    if (!this.plotly || !chart.frame.clientWidth) return;
    chart.drawnFor = this.surroundings(chart);
    const { color, fontFamily } = getComputedStyle(chart.frame);
    const traces = chart.data.map((trace) => {
      if (!trace.meta) return { ...trace };
      const { series } = this.models[trace.meta.model ?? this.view.focus];
      return { ...trace, x: series[trace.meta.x], y: series[trace.meta.y] };
    });
    const layout = {
      ...structuredClone(chart.layout),
      width: chart.frame.clientWidth,
      height: chart.frame.clientHeight,
      font: { color, family: fontFamily, size: 12 },
      paper_bgcolor: CLEAR,
      plot_bgcolor: CLEAR,
    };
    this.plotly.react(chart.plot, traces, layout, this.data.config).then(() => this.placeMarkers(chart));
  }

  // Plotly has no public way from data to pixels. A browser test guards this one.
  pixel(chart, side, value) {
    const axis = chart.plot._fullLayout[`${side}axis`];
    return axis._offset + axis.l2p(value);
  }

  placeMarkers(chart) {
    if (!chart.plot._fullLayout) return;
    chart.markers.forEach((marker, order) => {
      const place = chart.y ? order : this.view.focus;
      const x = this.pixel(chart, "x", this.value(chart.x, place));
      const y = chart.y ? this.pixel(chart, "y", this.value(chart.y, place)) : chart.plot._fullLayout.yaxis._offset;
      if (!chart.y) marker.style.height = `${chart.plot._fullLayout.yaxis._length}px`;
      marker.style.visibility = Number.isFinite(x + y) ? "visible" : "hidden";
      marker.style.transform = `translate(${x}px, ${y}px)`;
      marker.classList.toggle("cl-focus", place === this.view.focus);
    });
  }

  clicked(frame, event) {
    const chart = this.charts.find((other) => other.frame === frame);
    if (!chart.plot._fullLayout || event.target.closest(".legend")) return;
    const { left, top } = frame.getBoundingClientRect();
    let nearest = { distance: Infinity };
    this.models.forEach(({ series }, place) => {
      if (!chart.y && place !== this.view.focus) return;
      series[chart.x].forEach((x, stop) => {
        const down = chart.y ? this.pixel(chart, "y", series[chart.y][stop]) + top - event.clientY : 0;
        const distance = Math.hypot(this.pixel(chart, "x", x) + left - event.clientX, down);
        if (distance < nearest.distance) nearest = { distance, place, stop };
      });
    });
    if (nearest.distance === Infinity) return;
    this.view.at[this.models[nearest.place].axis] = nearest.stop;
    this.showFocus(nearest.place);
  }

  close() {
    this.closed = true;
    this.sizes?.disconnect();
    for (const { plot } of this.charts) this.plotly?.purge(plot);
  }
}

// Streamlit's own charts overwrite window.Plotly, so the library is kept from the moment it loads.
function loadPlotly(address) {
  return (window.cutlinePlotly ??= new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), { src: address });
    script.onload = () => resolve(window.Plotly);
    document.head.append(script);
  }));
}

// Streamlit calls this again for each new theme or payload, and may move the panel to a new parent.
export default function ({ parentElement, data, setStateValue, setTriggerValue }) {
  let panel = window.cutlinePanel;
  const server = {
    commit: (view) => setStateValue("view", { ...view, revision: data.revision, time: Date.now() }),
    open: (cell) => setTriggerValue("cell", cell),
  };
  if (panel?.revision !== data.revision) {
    const focused = panel?.root.contains(document.activeElement) && document.activeElement.name;
    const root = document.createElement("div");
    panel?.close();
    panel?.root.remove();
    parentElement.append(root);
    panel = window.cutlinePanel = new Panel(root, JSON.parse(data.payload), loadPlotly(data.plotly), server);
    panel.revision = data.revision;
    if (focused) root.querySelector(`[name=${focused}]`)?.focus({ preventScroll: true });
  }
  panel.server = server;
  if (panel.root.parentElement !== parentElement) parentElement.append(panel.root);
  requestAnimationFrame(() => panel.redraw());
}
