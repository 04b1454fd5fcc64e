// Small charts in SVG, all in a box of 320 by 200.

const label = (x, y, text, anchor = "middle") => h("text", { x, y, "text-anchor": anchor }, text);
const picture = (box, description, ...children) =>
  h("svg", { viewBox: box, role: "img", "aria-label": description }, ...children);
const panel = (title, ...children) => h("div", { class: "herd-panel" }, h("b", {}, title), ...children);
const steps = (low, high, count) => Array.from({ length: count + 1 }, (_, i) => low + ((high - low) * i) / count);

/** `lines` are [classes, points], and `dots` are [x, y, hollow]. */
function lineChart({ description, x: [left, right, name], y: [bottom, top], lines, dots = [] }) {
  const x = (value) => (44 + (266 * (value - left)) / (right - left)).toFixed(1);
  const y = (value) => (166 - (156 * (value - bottom)) / (top - bottom)).toFixed(1);
  return picture(
    "0 0 320 200",
    description,
    h("path", { class: "herd-axis", d: `M44,10V166H310M44,${y(0)}H310M${x(Math.max(0, left))},10V166` }),
    lines.map(([kind, points]) =>
      h("polyline", { class: `herd-line ${kind}`, points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") }),
    ),
    dots.map(([a, b, hollow]) =>
      h("circle", { class: `herd-dot ${hollow ? "herd-hollow" : ""}`, cx: x(a), cy: y(b), r: 4.5 }),
    ),
    [bottom, (bottom + top) / 2, top].map((value) => label(37, Number(y(value)) + 5, String(value), "end")),
    label(44, 186, String(left)),
    label(177, 190, name),
    label(310, 186, String(right)),
  );
}

/** The key to a line chart, from [classes, text] pairs. */
function keys(...pairs) {
  const sample = (kind) =>
    h("svg", { class: "herd-key", viewBox: "0 0 30 10", "aria-hidden": "true" }, h("path", { class: `herd-line ${kind}`, d: "M0,5H30" }));
  return h("div", { class: "herd-keys" }, pairs.map(([kind, text]) => h("span", {}, sample(kind), text)));
}

/** The chance of each final split as bars, with the control's as an outline. */
function splitChart(split, control, [first, second]) {
  const x = (bar) => 44 + (266 * bar) / split.length;
  const y = (chance) => 166 - 156 * chance;
  const unanimous = percent(split[0] + split.at(-1));
  return picture(
    "0 0 320 200",
    `The chance of each final split, from all ${second} to all ${first}. ${unanimous} are unanimous.`,
    split.map((chance, bar) =>
      h("rect", {
        class: 2 * bar + 1 === split.length ? "herd-even" : 2 * bar < split.length ? "herd-cats" : "herd-dogs",
        x: x(bar + 0.05),
        y: y(chance),
        width: 240 / split.length,
        height: 156 * chance,
      }),
    ),
    h("path", { class: "herd-control", d: `M44,166${control.map((chance, bar) => `V${y(chance)}H${x(bar + 1)}`).join("")}V166` }),
    h("path", { class: "herd-axis", d: "M44,10V166H310" }),
    [0, 0.5, 1].map((chance) => label(39, y(chance) + 5, percent(chance), "end")),
    label(44, 186, `all ${second}`, "start"),
    label(310, 186, `all ${first}`, "end"),
  );
}
