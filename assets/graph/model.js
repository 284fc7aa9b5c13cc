// What to draw. This file, plot.js, curves.js and controls.js are joined, in that order, into one module.

const SHADES = [0.3, 0.55, 0.8, 1];
const ANSWER_SHAPES = ["triangle-up", "circle", "square"];
const MOST_CLASSES_IN_LEGEND = 16;

// Added to a percentage to mark it as too close to call.
const UNSURE = 128;

function array(Type, text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Type(bytes.buffer);
}

// A graph for each source of predictions, or a single one without any.
function unpack(data) {
  const shared = {
    ...data,
    size: data.ids.length,
    predicts: data.sources.length > 0,
    lastLayer: 0,
    communities: array(Int16Array, data.communities),
    positions: array(Float32Array, data.positions),
    edges: array(Int32Array, data.edges),
    labels: array(Int16Array, data.labels),
    kept: array(Uint8Array, data.kept),
    scenery: data.key + data.kept,
    answers: Object.fromEntries(
      Object.entries(data.answers).map(([task, one]) => [
        task,
        { ...one, chosen: array(Int16Array, one.chosen), beliefs: array(Uint8Array, one.beliefs) },
      ]),
    ),
  };
  const graphs = data.sources.map((source) => ({
    ...shared,
    ...source,
    predictions: array(Int16Array, source.predictions),
    beliefs: array(Uint8Array, source.beliefs),
  }));
  return graphs.length ? graphs : [shared];
}

// A source with fewer layers than the others holds its last.
const cell = (graph, layer, row) => Math.min(layer, graph.lastLayer) * graph.size + row;
const predicted = (graph, layer, row) => graph.predictions?.[cell(graph, layer, row)];
const belief = (graph, layer, row) => graph.beliefs[cell(graph, layer, row)] % UNSURE;
const unsure = (graph, layer, row) => graph.beliefs[cell(graph, layer, row)] >= UNSURE;

// What happened to an article between two layers. Without a label it can only have changed.
function effect(graph, from, to, row) {
  const [before, after] = [predicted(graph, from, row), predicted(graph, to, row)];
  const label = graph.labels[row];
  if (before === after) return label >= 0 && after !== label ? "wrong" : "same";
  if (after === label) return "fixed";
  return before === label ? "broken" : "changed";
}

// The ways an article can look under a colouring, and which of them each article takes.
function colouring(graph, mode, from, to, ink) {
  const classes = graph.classes.map((name, index) => ({ name, colour: graph.colours[index], symbol: graph.shapes[index] }));
  if (mode === "label") {
    const looks = [{ name: "no label", colour: graph.grey, symbol: graph.unsureShape, opacity: 0.5 }, ...classes];
    return { looks, lookOf: (row) => graph.labels[row] + 1 };
  }
  if (mode === "community") {
    const largest = { looks: graph.communityLooks, lookOf: (row) => graph.communities[row] };
    const others = { name: "smaller communities, or none", colour: graph.grey, symbol: graph.unsureShape, opacity: 0.5 };
    return except(largest, (row) => !graph.communityLooks[graph.communities[row]], others);
  }
  if (mode === "effect") {
    const looks = [
      { effect: "same", name: "right or unlabelled", colour: graph.grey, opacity: 0.3 },
      { effect: "wrong", name: "wrong", colour: ink, symbol: "x", stressed: true, opacity: 0.6 },
      { effect: "changed", name: "changed, neither fixed nor broken", colour: graph.grey, symbol: "square", stressed: true },
      { effect: "fixed", name: "fixed", colour: graph.fixedColour, symbol: "triangle-up", stressed: true },
      { effect: "broken", name: "broken", colour: graph.brokenColour, symbol: "triangle-down", stressed: true },
    ];
    const index = Object.fromEntries(looks.map((look, place) => [look.effect, place]));
    return { looks, lookOf: (row) => index[effect(graph, from, to, row)] };
  }
  const answers = graph.answers[mode];
  if (!answers) {
    const called = shaded(classes, (row) => predicted(graph, to, row), (row) => belief(graph, to, row));
    return except(called, (row) => unsure(graph, to, row), { name: "unsure", colour: graph.grey, symbol: graph.unsureShape, opacity: 0.75 });
  }
  const kinds = answers.names.map((name, index) => ({ name, colour: answers.colours[index], symbol: ANSWER_SHAPES[index] }));
  const answered = shaded(kinds, (row) => answers.chosen[row], (row) => answers.beliefs[row]);
  const unread = { name: "not English, or no words", colour: graph.grey, symbol: "x", opacity: 0.5 };
  return except(answered, (row) => answers.chosen[row] < 0, unread);
}

function except({ looks, lookOf }, applies, look) {
  return { looks: [...looks, look], lookOf: (row) => (applies(row) ? looks.length : lookOf(row)) };
}

// A colour for each kind, paler as its percentage nears chance.
function shaded(kinds, kindOf, percentOf) {
  const chance = 100 / kinds.length;
  const shade = (row) => Math.floor((Math.max(0, percentOf(row) - chance) / (100.5 - chance)) * SHADES.length);
  return {
    looks: SHADES.flatMap((opacity, level) =>
      kinds.map((look) => ({ ...look, opacity, graded: true, unlisted: level < SHADES.length - 1 })),
    ),
    lookOf: (row) => shade(row) * kinds.length + kindOf(row),
  };
}

// One panel's articles in groups of one look each: far quicker to draw than a colour for each.
function groupsOf(graph, rows, mode, from, to, ink, ring) {
  const { looks, lookOf } = colouring(graph, mode, from, to, ink);
  const groups = looks.map((look) => ({ ...look, rows: [] }));
  const faded = { colour: graph.grey, opacity: 0.12, unlisted: true, silent: true, rows: [] };
  const changed = { name: ring?.name, colour: ink, symbol: "circle-open", stressed: true, silent: true, rows: [] };
  for (const row of rows) {
    if (!graph.kept[row]) faded.rows.push(row);
    else {
      groups[lookOf(row)].rows.push(row);
      if (ring?.applies(row)) changed.rows.push(row);
    }
  }
  const open = graph.selected === null ? [] : [graph.selected];
  const selected = { name: "the open article", colour: ink, symbol: "diamond-open", silent: true, rows: open };
  return [faded, ...groups, ...(mode === "prediction" ? [changed] : []), selected];
}

function legendOf(groups) {
  const listed = groups.filter((group) => !group.unlisted && (group.graded || group.rows.length));
  const distinct = [...new Map(listed.map((group) => [group.name + group.colour, group])).values()];
  const entries = distinct.slice(0, MOST_CLASSES_IN_LEGEND);
  if (distinct.length > entries.length) entries.push({ name: "and more: hover to see" });
  return listed.some((group) => group.graded) ? [...entries, { name: "Paler means less sure." }] : entries;
}

function changeSentence(graph, from, to) {
  if (!graph.predicts) return "";
  if (from === to) return "Layer 0 judges each article alone, before it hears from its neighbours.";
  const counts = { same: 0, wrong: 0, changed: 0, fixed: 0, broken: 0 };
  for (let row = 0; row < graph.size; row++) {
    if (graph.kept[row]) counts[effect(graph, from, to, row)]++;
  }
  const changed = counts.changed + counts.fixed + counts.broken;
  const among = graph.kept.includes(0) ? " among those in colour" : "";
  return (
    `From layer ${from} to layer ${to}, ${changed.toLocaleString("en")} ` +
    `${changed === 1 ? "prediction" : "predictions"} changed${among}: ` +
    `${counts.fixed.toLocaleString("en")} fixed and ${counts.broken.toLocaleString("en")} broken.`
  );
}
