// The live panel in a notebook. Plotly comes from the kernel, once for the whole page, and so needs no network.

function askForPlotly(model) {
  window.cutlinePlotly ??= new Promise((resolve) => (window.cutlineTakePlotly = resolve));
  if (!window.cutlineTakePlotly) return;
  model.on("msg:custom", (_, [source]) => {
    if (!source || !window.cutlineTakePlotly) return;
    const module = { exports: {} };
    new Function("module", "define", new TextDecoder().decode(source))(module);
    window.cutlineTakePlotly(module.exports);
    window.cutlineTakePlotly = null;
  });
  model.send({ wants: "plotly" });
}

export default {
  render({ model, el }) {
    let panel;
    const show = () => {
      const focused = el.contains(document.activeElement) && document.activeElement.name;
      const { payload, notes, revision } = model.get("_shown");
      panel?.close();
      const commit = (view) => {
        model.send({ view, revision });
        // Other views of this widget follow, and so does one that is drawn later.
        model.set("_stops", { ...panel.view, revision });
        model.save_changes();
      };
      panel = new Panel(JSON.parse(payload), { commit, moved: () => {} });
      el.innerHTML = notes;
      el.append(panel.root);
      follow();
      if (focused) el.querySelector(`[name=${focused}]`)?.focus({ preventScroll: true });
    };
    const follow = () => {
      const { revision, ...view } = structuredClone(model.get("_stops"));
      if (revision !== model.get("_shown").revision || panel.slider?.matches(":active")) return;
      panel.view = view;
      panel.showFocus();
    };
    el.classList.add("cl-notebook");
    // Arrow keys belong to the slider, and not to the notebook's cells.
    el.addEventListener("keydown", (event) => event.stopPropagation());
    askForPlotly(model);
    show();
    model.on("change:_shown", show);
    model.on("change:_stops", follow);
    return () => {
      model.off("change:_shown", show);
      model.off("change:_stops", follow);
      panel.close();
    };
  },
};
