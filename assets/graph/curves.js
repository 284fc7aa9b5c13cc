// Small charts of a measure by layer, each with a cursor at the layer on show.

const [WIDTH, HEIGHT, LEFT, FOOT] = [200, 92, 32, 14];
const DASHES = ["", "6 3", "2 3", "8 3 2 3"];
const FORMATS = {
  score: (value, digits = 3) => value.toFixed(value < 10 ? digits : 1),
  share: (value) => `${Math.round(100 * value)}%`,
  count: (value) => Math.round(value).toLocaleString("en"),
};

function shape(kind, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", kind);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function block(kind, ...children) {
  const element = document.createElement(kind);
  element.append(...children);
  return element;
}

class Curves {
  constructor(holder, charts) {
    this.charts = charts.map(curveChart);
    holder.replaceChildren(...this.charts.map((chart) => chart.element));
  }

  point(layer) {
    for (const chart of this.charts) chart.point(layer);
  }
}

function curveChart({ title, unit, about, lines }) {
  const values = lines.flatMap((line) => line.values);
  const last = Math.max(1, ...lines.map((line) => line.values.length - 1));
  const low = Math.min(...values);
  // A flat line must look flat, however small its wobble.
  const high = Math.max(...values, low + (unit === "count" ? 1 : 0.02));
  const x = (layer) => LEFT + (layer / last) * (WIDTH - LEFT - 4);
  const y = (value) => 5 + ((high - value) / (high - low)) * (HEIGHT - FOOT - 8);
  const stroke = (line, at) => ({ stroke: line.colour, "stroke-width": 2.2, "stroke-dasharray": DASHES[at % 4], fill: "none" });
  const label = (text, across, down, anchor) => shape("text", { x: across, y: down, "text-anchor": anchor }, text);
  const faint = { stroke: "currentColor", opacity: 0.3, fill: "none" };
  const cursor = shape("line", { ...faint, opacity: 0.6, y1: 0, y2: HEIGHT - FOOT });
  const picture = shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title} by layer. ${about}` },
    shape("path", { ...faint, d: `M${LEFT} 0V${HEIGHT - FOOT}H${WIDTH}` }),
    ...[low, high].map((value) => label(FORMATS[unit](value, 2), LEFT - 4, y(value) + 4, "end")),
    label("0", LEFT, HEIGHT - 2, "middle"),
    label(`layer ${last}`, WIDTH, HEIGHT - 2, "end"),
    ...lines.map((line, at) =>
      shape("polyline", { ...stroke(line, at), points: line.values.map((value, layer) => [x(layer), y(value)]).join(" ") }),
    ),
    cursor,
  );
  const readings = lines.map(() => block("span"));
  const named = lines.map((line, at) => {
    const sample = shape("svg", { viewBox: "0 0 20 8" }, shape("path", { ...stroke(line, at), d: "M0 4H20" }));
    return block("li", sample, `${line.name} `, readings[at]);
  });
  const alone = lines.length === 1;
  // With no layers there is a number, but no curve.
  const curve = values.length > lines.length ? picture : "";
  const element = block("section", block("h4", title, alone ? readings[0] : ""), curve, alone ? "" : block("ul", ...named));
  element.title = about;
  const point = (layer) => {
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, x(layer));
    lines.forEach((line, at) => (readings[at].textContent = FORMATS[unit](line.values[layer] ?? line.values.at(-1))));
  };
  return { element, point };
}
