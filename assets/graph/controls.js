// The controls and the words around the panels. Users' text is only ever set as textContent.

const MILLISECONDS_A_LAYER = 700;
const LONGEST_PLAY = 12000;
const FIXED_CAPTIONS = { label: "True labels", community: "Communities" };
const GLYPHS = { "circle-open": "○", "diamond-open": "◇", "triangle-up": "▲", "triangle-down": "▼", square: "■", x: "✖", diamond: "◆", star: "★", cross: "✚", pentagon: "⬟" };

// The opened article lies below the graph, often off the screen, and arrives a moment after it.
function revealArticle(triesLeft = 20) {
  const top = document.querySelector(".st-key-article .gdmfn-body");
  if (top) top.scrollIntoView({ behavior: "smooth", block: "center" });
  else if (triesLeft) setTimeout(() => revealArticle(triesLeft - 1), 100);
}

function captionOf(graph, layer) {
  const own = Math.min(layer, graph.lastLayer);
  const where = own ? `Layer ${own}${graph.whatIf ? " (what-if)" : ""}` : "Layer 0, each article alone";
  const score = graph.scores?.length ? `macro-F1 ${graph.scores[own].toFixed(3)}` : "";
  return [graph.name, graph.curves.length && graph.name ? "" : where, score].filter(Boolean).join(" · ");
}

class GraphView {
  constructor(root, Plotly) {
    Object.assign(this, { root, Plotly, webgl: hasWebGL(), view: WHOLE_GRAPH, panels: [] });
    this.part = (selector) => root.querySelector(selector);
    this.control = (name) => root.querySelector(`[name=${name}]`);
    for (const name of ["layer", "beside", "mode"]) this.control(name).oninput = () => this.redraw();
    for (const name of ["layer", "mode"]) this.control(name).onchange = () => this.report();
    this.control("play").onclick = () => this.play(!this.timer);
    this.control("reset").onclick = () => this.zoom(WHOLE_GRAPH);
    const resizing = new ResizeObserver(() => {
      if (root.isConnected) return this.redraw();
      resizing.disconnect();
      clearInterval(this.timer);
      this.keepPanels(0);
    });
    resizing.observe(root);
  }

  keepPanels(count) {
    if (count === this.panels.length) return;
    // Browsers allow few WebGL contexts, so a panel that leaves the page gives its own back.
    for (const panel of this.panels) this.Plotly.purge(panel.chart);
    const figures = Array.from({ length: count }, () => this.part("template").content.firstChild.cloneNode(true));
    figures.at(-1)?.classList.add("after");
    this.part(".panels").replaceChildren(...figures);
    this.panels = figures.map((figure) => new Panel(this.Plotly, figure, this.webgl, this));
  }

  // A page that keeps its state in the link hears of the layer and the colouring.
  report() {
    const moved = { layer: Number(this.control("layer").value), colour: this.control("mode").value };
    if (this.graph.start.linked) this.send("moved", moved);
  }

  show(data, send) {
    const start = JSON.stringify([data.key, data.start, data.sources.map((one) => [one.lastLayer, one.whatIf])]);
    if (data.selected !== null && data.selected !== this.graph?.selected) revealArticle();
    const graphs = unpack(data);
    const [graph] = graphs;
    const lastLayer = Math.max(...graphs.map((one) => one.lastLayer));
    // One source and no curves: its beliefs before and after.
    const stepping = graphs.length === 1 && !data.curves.length;
    Object.assign(this, { graph, graphs, lastLayer, stepping, send, rows: drawnRows(graph, this.webgl) });
    this.click = (row) => send("clicked", graph.ids[row]);
    this.keepPanels(stepping && lastLayer ? 2 : graphs.length);
    this.root.classList.toggle("many", graphs.length > 2);
    this.curves = new Curves(this.part(".curves"), data.curves);
    this.control("layer").max = lastLayer;
    if (start !== this.start) {
      this.control("layer").value = data.start.layer ?? lastLayer;
      if (data.start.colour) this.control("mode").value = data.start.colour;
    }
    this.start = start;
    this.part(".stepper").hidden = !lastLayer;
    this.part(".beside").hidden = !(stepping && lastLayer);
    for (const option of this.root.querySelectorAll("option.answer, option.predicted")) {
      const available = option.matches(".answer") ? graph.answers[option.value] : graph.predicts;
      option.hidden = option.disabled = !available;
      if (option.selected && !available) this.control("mode").value = graph.predicts ? "prediction" : "community";
    }
    this.part(".limits").textContent = this.limits();
    this.redraw();
  }

  limits() {
    const { size, edges, edgeCount } = this.graph;
    const notes = [`Scroll to zoom and drag to move.${this.graph.start.linked ? "" : " Click an article to open it."}`];
    if (edgeCount) {
      const some = edgeCount > edges.length / 2 ? `the ${(edges.length / 2).toLocaleString("en")}` : "each article’s";
      notes.push(`Discs are communities. Only ${some} strongest links are drawn; the model uses all.`);
    }
    if (this.rows.length < size) {
      const [drawn, all] = [this.rows.length, size].map((count) => count.toLocaleString("en"));
      notes.push(`This browser has no WebGL, so ${drawn} of the ${all} articles are drawn. Search finds the rest.`);
    }
    if (this.rows.length > CELLS ** 2) notes.push("Where dots would overlap, only one is drawn: zoom in for the rest.");
    return notes.join(" ");
  }

  // Requests that arrive during a drawing, as from a dragged slider, become one more drawing.
  async redraw() {
    this.stale = true;
    if (this.drawing || !this.graph) return;
    this.drawing = true;
    try {
      while (this.stale) {
        this.stale = false;
        await this.draw();
      }
    } finally {
      this.drawing = false;
    }
  }

  async draw() {
    const { graph, graphs, rows, view, stepping } = this;
    const to = Number(this.control("layer").value);
    const from = !stepping || this.control("beside").value === "first" ? 0 : Math.max(0, to - 1);
    const mode = this.control("mode").value;
    const ink = getComputedStyle(this.root).color;
    this.control("position").value = `${to} of ${this.lastLayer}`;
    this.part(".change").textContent = stepping ? changeSentence(graph, from, to) : "";
    this.part(".story").textContent = graph.story[to] ?? "";
    this.curves.point(to);
    // These are the same at every layer, so they stand beside the predictions.
    const fixedCaption = graph.answers[mode] ? `How it reads: ${mode}` : FIXED_CAPTIONS[mode];
    const [legend, visible] = [[], uncovered(graph, rows, view)];
    for (const [side, panel] of this.panels.entries()) {
      const [own, last] = [graphs[side] ?? graph, side === this.panels.length - 1];
      const colours = fixedCaption && !last ? "prediction" : mode;
      panel.layer = !stepping || last || fixedCaption ? to : from;
      const groups = groupsOf(own, visible, colours, from, panel.layer, ink, this.ring(from, panel.layer));
      const caption = (last && fixedCaption) || captionOf(own, panel.layer);
      panel.figure.querySelector("figcaption").textContent = panel.frame.ariaLabel = caption;
      legend.push(...groups);
      if (last) this.drawLegend(legendOf(legend));
      await panel.draw(own, rows, groups, view, [colours, from, panel.layer, ink].join());
    }
    Object.assign(this.root.dataset, { drawn: to, course: graph.curves[1]?.lines[0].values.at(-1) ?? "" });
  }

  // Which articles get a ring.
  ring(from, to) {
    const [one, other] = this.graphs;
    if (this.stepping) {
      return { name: "prediction changed", applies: (row) => predicted(one, from, row) !== predicted(one, to, row) };
    }
    if (this.graphs.length !== 2) return null;
    return { name: "the two disagree", applies: (row) => predicted(one, to, row) !== predicted(other, to, row) };
  }

  drawLegend(entries) {
    const items = entries.map(({ name, colour, symbol, opacity }) => {
      const [item, mark] = [document.createElement("li"), document.createElement("i")];
      mark.textContent = colour ? (GLYPHS[symbol] ?? "●") : "";
      Object.assign(mark.style, { color: colour, opacity });
      item.append(mark, name);
      return item;
    });
    this.part(".legend").replaceChildren(...items);
  }

  play(on) {
    const slider = this.control("layer");
    const goTo = (layer) => {
      slider.value = layer;
      this.redraw();
    };
    const atEnd = () => Number(slider.value) >= this.lastLayer;
    clearInterval(this.timer);
    this.timer = null;
    this.control("play").textContent = on ? "Pause" : "Play";
    if (!on) return this.report();
    if (atEnd()) goTo(0);
    this.timer = setInterval(() => {
      goTo(Number(slider.value) + 1);
      if (atEnd()) this.play(false);
    }, Math.min(MILLISECONDS_A_LAYER, LONGEST_PLAY / this.lastLayer));
  }

  zoom(view) {
    this.view = view;
    this.redraw();
  }

  hover(panel, row, pointer) {
    const { graph } = panel;
    const tip = this.part(".tip");
    tip.hidden = row === null;
    if (tip.hidden) return;
    const leaning = graph.classes[predicted(graph, panel.layer, row)];
    const label = graph.labels[row] < 0 ? "no label" : `labelled ${graph.classes[graph.labels[row]]}`;
    let call = graph.communities[row] < 0 ? "In no community" : `Community ${graph.communities[row] + 1}`;
    if (graph.predicts && this.control("mode").value !== "community") {
      call = unsure(graph, panel.layer, row) ? "Unsure" : `Leans to ${leaning} (${belief(graph, panel.layer, row)}%)`;
    }
    tip.firstChild.textContent = `${call} · ${label}`;
    const answers = graph.answers[this.control("mode").value];
    if (answers?.chosen[row] >= 0) {
      tip.firstChild.textContent += ` · reads as ${answers.names[answers.chosen[row]]} (${answers.beliefs[row]}%)`;
    }
    tip.lastChild.textContent = graph.openings[row];
    const box = this.root.getBoundingClientRect();
    tip.style.left = `${Math.max(0, Math.min(pointer.clientX - box.left + 14, box.width - tip.offsetWidth))}px`;
    tip.style.top = `${pointer.clientY - box.top + 16}px`;
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".gdmfn-graph");
  loadPlotly(data.plotlyUrl).then(
    (Plotly) => {
      root.graphView ??= new GraphView(root, Plotly);
      root.graphView.show(data, setTriggerValue);
    },
    (error) => (root.querySelector(".change").textContent = error.message),
  );
}
