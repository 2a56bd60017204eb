// Puts a card on a page. Streamlit calls this again for each new theme or figure.

export default function ({ parentElement, data, setTriggerValue }) {
  const shown = (parentElement.cutlineCard ??= { root: parentElement.appendChild(document.createElement("div")), charts: [] });
  const close = () => shown.charts.forEach((chart) => chart.close());
  if (shown.html !== data.html) {
    close();
    shown.root.innerHTML = shown.html = data.html;
    shown.charts = chartsIn(shown.root, data.plotly);
  }
  shown.root.onclick = ({ target }) => target.dataset.cell && setTriggerValue("cell", target.dataset.cell);
  requestAnimationFrame(() => shown.charts.forEach((chart) => chart.redraw()));
}
