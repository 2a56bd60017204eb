// Draws a figure that Python made, and saves it as a picture.

const CLEAR = "rgba(0,0,0,0)";

// Loaded when the first chart needs it. The offline report has it inline, and so no address.
function loadPlotly(address) {
  return (window.cutlinePlotly ??= new Promise((resolve) => {
    if (!address) return resolve(window.Plotly);
    const script = Object.assign(document.createElement("script"), { src: address });
    script.onload = () => resolve(window.Plotly);
    document.head.append(script);
  }));
}

// A card with no frame shows its figure as HTML, and needs plotly only to save it.
class Chart {
  constructor(card, figure, address) {
    Object.assign(this, { card, figure, address, frame: card.querySelector(".cl-chart") });
    for (const button of card.querySelectorAll("[data-save]")) button.onclick = () => this.save(button.dataset.save);
    if (!this.frame) return;
    this.plot = this.frame.firstElementChild;
    loadPlotly(address).then((library) => {
      if (this.closed) return;
      this.plotly = library;
      this.sizes = new ResizeObserver(() => this.resized());
      this.sizes.observe(this.frame);
    });
  }

  traces() {
    return this.figure.data.map((trace) => ({ ...trace }));
  }

  picture() {
    return structuredClone(this.figure.picture);
  }

  get surroundings() {
    return `${this.frame.clientWidth} ${this.frame.clientHeight} ${getComputedStyle(this.frame).color}`;
  }

  resized() {
    this.redraw();
  }

  redraw() {
    if (this.frame && this.drawnFor !== this.surroundings) this.draw();
  }

  async draw() {
    if (!this.plotly || !this.frame.clientWidth) return;
    this.drawnFor = this.surroundings;
    const { color, fontFamily, fontSize } = getComputedStyle(this.frame);
    const layout = {
      ...structuredClone(this.figure.layout),
      width: this.frame.clientWidth,
      height: this.frame.clientHeight,
      font: { color, family: fontFamily, size: parseFloat(fontSize) },
      paper_bgcolor: CLEAR,
      plot_bgcolor: CLEAR,
    };
    await this.plotly.react(this.plot, this.traces(), layout, this.figure.config);
  }

  async save(format) {
    const { marks, layout, size } = this.picture();
    const whole = { data: [...this.traces(), ...marks], layout: { ...structuredClone(this.figure.layout), ...layout } };
    const image = await (await loadPlotly(this.address)).toImage(whole, { format, ...size, scale: format === "png" ? 2 : 1 });
    download(`${this.figure.file}.${format}`, image);
  }

  close() {
    this.closed = true;
    this.sizes?.disconnect();
    this.plotly?.purge(this.plot);
  }
}

// The cards that carry their own figure.
function chartsIn(root, address) {
  return [...root.querySelectorAll("[data-figure] > script")].map(
    (figure) => new Chart(figure.parentElement, JSON.parse(figure.textContent), address),
  );
}
