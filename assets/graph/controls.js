// The controls and the words around the two panels. Users' text is only ever set as textContent.

const MILLISECONDS_A_LAYER = 700;
const FIXED_CAPTIONS = { label: "True labels", community: "Communities" };
const GLYPHS = { "circle-open": "○", "diamond-open": "◇", "triangle-up": "▲", "triangle-down": "▼", square: "■", x: "✖" };

// The opened article lies below the graph, often off the screen, and arrives a moment after it.
function revealArticle(triesLeft = 20) {
  const top = document.querySelector(".st-key-article .gdmfn-body");
  if (top) top.scrollIntoView({ behavior: "smooth", block: "center" });
  else if (triesLeft) setTimeout(() => revealArticle(triesLeft - 1), 100);
}

class GraphView {
  constructor(root, Plotly) {
    Object.assign(this, { root, webgl: hasWebGL(), view: WHOLE_GRAPH });
    this.part = (selector) => root.querySelector(selector);
    this.control = (name) => root.querySelector(`[name=${name}]`);
    this.panels = [".before", ".after"].map((side) => new Panel(Plotly, this.part(side), this.webgl, this));
    for (const name of ["layer", "beside", "mode"]) this.control(name).oninput = () => this.redraw();
    this.control("play").onclick = () => this.play(!this.timer);
    this.control("reset").onclick = () => this.zoom(WHOLE_GRAPH);
    const resizing = new ResizeObserver(() => {
      if (root.isConnected) return this.redraw();
      // Browsers allow few WebGL contexts, so a graph that has left the page gives its own back.
      resizing.disconnect();
      this.play(false);
      for (const panel of this.panels) Plotly.purge(panel.chart);
    });
    resizing.observe(root);
  }

  show(data, click) {
    const sameLayers = this.graph?.key === data.key && this.graph.whatIf === data.whatIf;
    if (data.selected !== null && data.selected !== this.graph?.selected) revealArticle();
    const graph = (this.graph = unpack(data));
    this.click = (row) => click(graph.ids[row]);
    this.rows = drawnRows(graph, this.webgl);
    this.control("layer").max = graph.lastLayer;
    if (!sameLayers) this.control("layer").value = graph.startLayer ?? graph.lastLayer;
    for (const part of [".stepper", ".beside", ".before"]) this.part(part).hidden = !graph.lastLayer;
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
    const notes = ["Scroll to zoom, drag to move, and click an article to open it."];
    if (edgeCount) {
      const some = edgeCount > edges.length / 2 ? `the ${(edges.length / 2).toLocaleString("en")}` : "each article’s";
      notes.push(`Discs are communities. Only ${some} strongest links are drawn; the model uses all.`);
    }
    if (this.rows.length < size) {
      const [drawn, all] = [this.rows.length, size].map((count) => count.toLocaleString("en"));
      notes.push(`This browser has no WebGL, so ${drawn} of the ${all} articles are drawn. Search finds the rest.`);
    }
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
    const { graph, rows, view } = this;
    const to = Number(this.control("layer").value);
    const from = this.control("beside").value === "first" ? 0 : Math.max(0, to - 1);
    const mode = this.control("mode").value;
    const ink = getComputedStyle(this.root).color;
    this.control("position").value = `${to} of ${graph.lastLayer}`;
    this.part(".change").textContent = changeSentence(graph, from, to);
    // These are the same at every layer, so they stand beside the predictions.
    const fixedCaption = graph.answers[mode] ? `How it reads: ${mode}` : FIXED_CAPTIONS[mode];
    const legend = [];
    for (const [side, panel] of this.panels.entries()) {
      if (panel.figure.hidden) continue;
      const colours = fixedCaption && !side ? "prediction" : mode;
      panel.layer = side || fixedCaption ? to : from;
      const groups = groupsOf(graph, rows, colours, from, panel.layer, ink);
      const caption = (side && fixedCaption) || this.caption(panel.layer);
      panel.figure.querySelector("figcaption").textContent = panel.frame.ariaLabel = caption;
      legend.push(...groups);
      if (side) this.drawLegend(legendOf(legend));
      await panel.draw(graph, rows, groups, view, [colours, from, panel.layer, ink].join());
    }
    this.root.dataset.drawn = to;
  }

  caption(layer) {
    const name = layer ? `Layer ${layer}${this.graph.whatIf ? " (what-if)" : ""}` : "Layer 0, each article alone";
    return this.graph.scoresApply ? `${name} · macro-F1 ${this.graph.scores[layer].toFixed(3)}` : name;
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
    const atEnd = () => Number(slider.value) >= this.graph.lastLayer;
    clearInterval(this.timer);
    this.timer = null;
    this.control("play").textContent = on ? "Pause" : "Play";
    if (!on) return;
    if (atEnd()) goTo(0);
    this.timer = setInterval(() => {
      goTo(Number(slider.value) + 1);
      if (atEnd()) this.play(false);
    }, MILLISECONDS_A_LAYER);
  }

  zoom(view) {
    this.view = view;
    this.redraw();
  }

  hover(panel, row, pointer) {
    const { graph } = this;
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
      root.graphView.show(data, (id) => setTriggerValue("clicked", id));
    },
    (error) => (root.querySelector(".change").textContent = error.message),
  );
}
