// Puts the panel on a page. Streamlit calls this again for each new theme or payload, and may give it a new parent.

const live = (window.cutlineLive ??= newLive());

function newLive() {
  // What the server draws for a threshold looks stale from the first move until the run that answers it has ended.
  const showStale = () => document.body.classList.toggle("cl-stale", live.isAsking || Boolean(live.panel?.root.isConnected && live.panel.isAhead));
  document.addEventListener("cutline run ended", () => {
    live.isAsking = false;
    showStale();
  });
  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && document.querySelector(".cl-present-layout")) live.panel.server.open("leave");
  });
  return { showStale, isAsking: false };
}

function showPanel({ data, setStateValue, setTriggerValue }) {
  const decoder = new TextDecoder();
  const lineEnd = data.indexOf(10);
  const revision = decoder.decode(data.subarray(0, lineEnd));
  const server = {
    commit: (view) => {
      live.isAsking = true;
      setStateValue("view", { ...view, revision, time: Date.now() });
    },
    open: (cell) => setTriggerValue("cell", cell),
    moved: live.showStale,
  };
  if (live.revision !== revision) {
    live.focused = live.panel?.root.contains(document.activeElement) && document.activeElement.name;
    live.panel?.close();
    live.panel = new Panel(JSON.parse(decoder.decode(data.subarray(lineEnd))), server);
    live.revision = revision;
  }
  live.panel.server = server;
}

// It is called for the panel itself, and for the place of its body, in either order.
export default function (component) {
  const { parentElement, data } = component;
  live[data ? "root" : "body"] = parentElement;
  if (data) showPanel(component);
  if (!live.panel) return;
  for (const part of ["root", "body"]) {
    if (live[part] && live.panel[part].parentElement !== live[part]) live[part].append(live.panel[part]);
  }
  if (live.focused) live.panel.root.querySelector(`[name=${live.focused}]`)?.focus({ preventScroll: true });
  live.focused = null;
  requestAnimationFrame(() => live.panel.redraw());
}
