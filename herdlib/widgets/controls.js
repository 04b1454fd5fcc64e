// Shared by every widget: elements, controls bound to the model, and a model for static pages.

const SVG_TAGS = new Set(["svg", "g", "path", "line", "rect", "circle", "text", "polyline"]);

/** An element. Children that are strings become text, never markup. */
function h(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat());
  return node;
}

const percent = (share) => `${Math.round(100 * share)}%`;

function update(model, changes) {
  for (const [name, value] of Object.entries(changes)) model.set(name, value);
  model.save_changes();
}

/** Calls `show` now and whenever one of the traits changes. */
function watch(model, names, show) {
  for (const name of names) model.on(`change:${name}`, show);
  show();
}

function frame(el, name, ...children) {
  const root = h("div", { class: `herd-widget ${name} tex2jax_ignore` }, ...children);
  // JupyterLab and the book's theme would take the arrow keys for themselves.
  root.addEventListener("keydown", (event) => {
    if (!["Tab", "Escape"].includes(event.key)) event.stopPropagation();
  });
  root.dataset.lmSuppressShortcuts = "true";
  el.replaceChildren(root);
}

function slider(model, name, label, { min, max, step, digits = 0 }) {
  const input = h("input", { type: "range", name, step, "aria-label": label });
  const readout = h("span", { class: "herd-value" });
  input.addEventListener("input", () => update(model, { [name]: Number(input.value) }));
  watch(model, [name], () => {
    const value = model.get(name);
    // Python may set a value beyond the usual range.
    [min, max] = [Math.min(min, value), Math.max(max, value)];
    Object.assign(input, { min, max, value });
    readout.textContent = value.toFixed(digits);
  });
  return h("label", { class: "herd-slider" }, h("span", {}, label), readout, input);
}

/** `options` are [value, text] pairs. `changesFor` may change other traits along with this one. */
function menu(model, name, label, options, changesFor = (value) => ({ [name]: value })) {
  const select = h("select", { name }, options.map(([, text]) => h("option", {}, text)));
  select.addEventListener("change", () => update(model, changesFor(options[select.selectedIndex][0])));
  watch(model, [name], () => {
    select.selectedIndex = options.findIndex(([value]) => value === model.get(name));
  });
  return h("label", { class: "herd-menu" }, h("span", {}, label), select);
}

function button(text, action) {
  const node = h("button", { type: "button" }, text);
  node.addEventListener("click", action);
  return node;
}

function mountWithoutKernel(key, state, render) {
  const listeners = {};
  const model = {
    get: (name) => state[name],
    set(name, value) {
      if (state[name] === value) return;
      state[name] = value;
      for (const listener of listeners[`change:${name}`] ?? []) listener();
    },
    on: (event, listener) => (listeners[event] ??= []).push(listener),
    save_changes() {},
  };
  const el = document.querySelector(`[data-herd-widget="${key}"]:not([data-mounted])`);
  el.dataset.mounted = "true";
  render({ model, el });
}
