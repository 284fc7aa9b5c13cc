// One panel: articles drawn by Plotly, over edges drawn on a canvas of their own. The edges are
// the same at every layer, so keeping them out of Plotly is what makes a step quick.

const MOST_ARTICLES_WITHOUT_WEBGL = 1500;
// So that every shape has about as much ink as a circle, and a cross has less.
const SHAPE_SCALES = { "triangle-up": 1.3, "triangle-down": 1.3, square: 0.9, diamond: 0.95, x: 0.75 };
// How far a key moves the view across and up, and how it scales it.
const KEYS = {
  ArrowLeft: [-0.15, 0, 1],
  ArrowRight: [0.15, 0, 1],
  ArrowUp: [0, 0.15, 1],
  ArrowDown: [0, -0.15, 1],
  "+": [0, 0, 0.8],
  "=": [0, 0, 0.8],
  "-": [0, 0, 1.25],
};
// Shapes draw more slowly than dots, so a large graph gets them only when they can be made out.
const [MANY_ARTICLES, SMALLEST_SHAPE] = [2500, 6];
const CELLS = 160;
const WHOLE_GRAPH = { x: [-1.04, 1.04], y: [-1.04, 1.04] };

function loadPlotly(url) {
  window.gdmfnPlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: url });
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      window.gdmfnPlotly = null;
      reject(new Error("The drawing library did not load. Reload the page."));
    };
    document.head.append(script);
  });
  return window.gdmfnPlotly;
}

function hasWebGL() {
  const context = document.createElement("canvas").getContext("webgl");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return Boolean(context);
}

// Without WebGL, an even sample: first of the articles that the filters keep, then of the rest.
function drawnRows(graph, webgl) {
  const all = [...graph.ids.keys()];
  if (webgl) return all;
  const sample = (rows, most) =>
    rows.filter((_, place) => (place * most) % rows.length < most || rows.length <= most);
  const kept = sample(all.filter((row) => graph.kept[row]), MOST_ARTICLES_WITHOUT_WEBGL);
  const rest = sample(all.filter((row) => !graph.kept[row]), MOST_ARTICLES_WITHOUT_WEBGL - kept.length);
  return [...kept, ...rest];
}

// Past some thousands, dots only hide each other. So each cell of the view draws one, and a
// filtered article goes before a faded one.
function uncovered(graph, rows, { x, y }) {
  if (rows.length <= CELLS ** 2) return rows;
  const cells = new Int32Array(CELLS ** 2).fill(-1);
  const place = (value, [low, high]) => Math.floor(((value - low) / (high - low)) * CELLS);
  for (const row of rows) {
    const [across, up] = [place(graph.positions[2 * row], x), place(graph.positions[2 * row + 1], y)];
    if (Math.min(across, up) < 0 || Math.max(across, up) >= CELLS) continue;
    const cell = up * CELLS + across;
    if (cells[cell] < 0 || graph.kept[row] > graph.kept[cells[cell]]) cells[cell] = row;
  }
  return cells.filter((row) => row >= 0);
}

class Panel {
  constructor(Plotly, figure, webgl, listener) {
    Object.assign(this, { Plotly, figure, webgl, listener });
    this.frame = figure.querySelector(".plot");
    this.canvas = document.createElement("canvas");
    this.chart = document.createElement("div");
    this.frame.replaceChildren(this.canvas, this.chart);
    this.frame.onkeydown = (event) => this.steer(event);
  }

  steer(event) {
    if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey || !this.listening) return;
    event.preventDefault();
    const [across, up, scale] = KEYS[event.key];
    const moved = ([low, high], shift) => [-0.5, 0.5].map((end) => (low + high) / 2 + (high - low) * (shift + scale * end));
    const { x, y } = this.view();
    this.listener.zoom({ x: moved(x, across), y: moved(y, up) });
  }

  // `content` names what the groups show, so that a panel that has not changed is left alone.
  async draw(graph, rows, groups, view, content) {
    const [width, height] = [this.frame.clientWidth, this.frame.clientHeight];
    const framing = JSON.stringify([view, width, height]);
    const moved = framing !== this.framing || graph.scenery !== this.graph?.scenery;
    if (!width || (!moved && graph === this.graph && content === this.content)) return;
    Object.assign(this, { graph, rows, groups, framing, content });

    const scale = Math.min(width / (view.x[1] - view.x[0]), height / (view.y[1] - view.y[0]));
    const size = Math.min(13, Math.max(2.8, (1.25 * scale) / Math.sqrt(graph.size)));
    this.dotsOnly = graph.size > MANY_ARTICLES && size < SMALLEST_SHAPE;
    this.figure.classList.toggle("dots-only", this.dotsOnly);
    const axis = (range) => ({ range: [...range], visible: false });
    const layout = {
      width,
      height,
      margin: { l: 0, r: 0, t: 0, b: 0 },
      xaxis: axis(view.x),
      yaxis: { ...axis(view.y), scaleanchor: "x" },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      dragmode: "pan",
      hovermode: "closest",
      showlegend: false,
    };
    const config = { scrollZoom: true, displayModeBar: false, doubleClick: false, showTips: false };
    await this.Plotly.react(this.chart, groups.map((group) => this.trace(group, size)), layout, config);
    if (!this.listening) this.listen();
    if (moved) this.drawEdges(this.view());
  }

  trace(group, size) {
    const along = (axis) => Float32Array.from(group.rows, (row) => this.graph.positions[2 * row + axis]);
    const plain = this.dotsOnly && !group.stressed && !group.silent;
    const symbol = (!plain && group.symbol) || "circle";
    const own = symbol === "diamond-open" ? size + 12 : size * (SHAPE_SCALES[symbol] ?? 1);
    return {
      type: this.webgl ? "scattergl" : "scatter",
      mode: "markers",
      x: along(0),
      y: along(1),
      hoverinfo: group.silent ? "skip" : "none",
      marker: { color: group.colour, opacity: group.opacity ?? 1, symbol, size: group.stressed ? 1.3 * own + 1 : own },
    };
  }

  view() {
    return { x: [...this.chart.layout.xaxis.range], y: [...this.chart.layout.yaxis.range] };
  }

  listen() {
    this.listening = true;
    const rowOf = ({ points: [point] }) => this.groups[point.curveNumber].rows[point.pointNumber];
    this.chart.on("plotly_hover", (event) => this.listener.hover(this, rowOf(event), event.event));
    this.chart.on("plotly_unhover", () => this.listener.hover(this, null));
    this.chart.on("plotly_click", (event) => this.listener.click(rowOf(event)));
    this.chart.on("plotly_relayouting", () => (this.canvas.hidden = true));
    this.chart.on("plotly_relayout", () => {
      this.framing = null;
      this.listener.zoom(this.view());
    });
  }

  drawEdges({ x, y }) {
    const { positions, edges, kept, grey } = this.graph;
    const width = (this.canvas.width = this.frame.clientWidth * devicePixelRatio);
    const height = (this.canvas.height = this.frame.clientHeight * devicePixelRatio);
    const pixel = (row) => [
      ((positions[2 * row] - x[0]) / (x[1] - x[0])) * width,
      ((y[1] - positions[2 * row + 1]) / (y[1] - y[0])) * height,
    ];
    const drawn = new Set(this.rows.filter((row) => kept[row]));
    const pen = this.canvas.getContext("2d", { willReadFrequently: true });
    pen.strokeStyle = grey;
    pen.globalAlpha = Math.min(0.3, Math.max(0.04, 1000 / edges.length) / Math.sqrt(x[1] - x[0]));
    for (let end = 0; end < edges.length; end += 2) {
      if (!drawn.has(edges[end]) || !drawn.has(edges[end + 1])) continue;
      pen.beginPath();
      pen.moveTo(...pixel(edges[end]));
      pen.lineTo(...pixel(edges[end + 1]));
      pen.stroke();
    }
    this.canvas.hidden = false;
  }
}
