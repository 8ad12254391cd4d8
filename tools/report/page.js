// Draws the report. Names reach the page only through d3's text(), so they stay text.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const main = d3.select("main");
const SECTION_MARGINS = 78;
const innerWidthOfSections = () => Math.max(280, main.node().clientWidth - SECTION_MARGINS);
let pageWidth;  // Inside a section, as last drawn.
const COLORS = ["#2563eb", "#dc2626", "#059669", "#d97706", "#7c3aed", "#0891b2", "#db2777"];
const heat = d3.scale.linear().domain([0, 0.25, 0.5, 0.75, 1])
  .range(["#f8faf0", "#afdebe", "#3eacc4", "#255eb4", "#0e1a5c"]);
const whole = d3.format(",");
const percent = d3.format(".0%");
const withUnit = (value, unit) => d3.format(".3s")(value).replace(/([a-zµ]?)$/i, " $1") + unit;
const shortened = (name) => (name.length > 26 ? `${name.slice(0, 11)}…${name.slice(-14)}` : name);
const unpack = (text, Type) => new Type(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);

function section(title, note) {
  const box = main.append("section").attr("id", title.toLowerCase());
  box.append("h2").text(title);
  if (note) box.append("p").attr("class", "note").text(note);
  return box;
}

function drawHeader() {
  document.title = data.file;
  main.append("h1").text(data.file).append("span").text(data.target);
  const tiles = [["neurons", whole(data.neurons)], ["synapses", whole(data.synapses)]];
  const summed = data.severalRuns ? ", all runs" : "";
  if (data.outputs) tiles.push([`steps${summed}`, whole(data.steps)], [`spikes${summed}`, whole(data.spikes)]);
  if (data.cores.length) tiles.push(["cores", whole(data.cores.length)], ["time scale", data.timeScale]);
  if (data.chipSeconds) {
    tiles.push(["modelled time", withUnit(data.chipSeconds, "s")]);
    tiles.push(["modelled energy", withUnit(data.chipJoules, "J")]);
  }
  const tile = main.append("div").attr("class", "tiles").selectAll("div").data(tiles)
    .enter().append("div").attr("class", "tile");
  tile.append("b").text((d) => d[1]);
  tile.append("span").text((d) => d[0]);
}

function drawRows(box, {rows, hidden}) {
  box.append("table").selectAll("tr").data(rows).enter().append("tr")
    .selectAll("td").data((d) => d).enter().append("td").text((d) => d);
  if (hidden) box.append("div").text(`… and ${whole(hidden)} more`);
}

function drawOutputs() {
  const box = section("Outputs");
  const charts = box.append("div").attr("class", "row");
  const table = box.append("table").attr("class", "outputs");
  for (const output of data.outputs) {
    if (output.svg) {
      charts.append(() => new DOMParser().parseFromString(output.svg, "image/svg+xml").documentElement);
      if (output.rows) drawRows(charts.append("div").attr("class", "value scroll points"), output);
      continue;
    }
    const row = table.append("tr");
    row.append("th").text(output.name);
    drawRows(row.append("td").append("div").attr("class", "value scroll").text(output.text), output);
  }
}

// A canvas with an SVG behind it for axes and labels. All of them share the raster's time axis.
const LEFT = 190;
const plotWidth = () => pageWidth - LEFT - 16;
function timePlot(box, height, below) {
  const plot = box.append("div").attr("class", "plot");
  const canvas = plot.append("canvas").style({left: `${LEFT}px`, width: `${plotWidth()}px`, height: `${height}px`})
    .attr({width: plotWidth() * devicePixelRatio, height: height * devicePixelRatio});
  const pen = canvas.node().getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return {canvas, pen, svg: plot.append("svg").attr({width: pageWidth, height: height + below})};
}

function densityImage(raster) {
  const shades = unpack(raster.shades, Uint8Array);
  const image = Object.assign(document.createElement("canvas"), {width: shades.length / raster.rows, height: raster.rows});
  const pixels = new ImageData(image.width, image.height);
  const colors = d3.range(256).map((shade) => d3.rgb(heat(shade / 255)));
  shades.forEach((shade, i) => {
    const {r, g, b} = colors[shade];
    pixels.data.set([r, g, b, shade ? 255 : 0], 4 * ((i % raster.rows) * image.width + Math.floor(i / raster.rows)));
  });
  image.getContext("2d").putImageData(pixels, 0, 0);
  return image;
}

function rasterPainter(box, x, tickX) {
  const raster = data.raster;
  const height = Math.max(90, Math.min(460, 18 * raster.neurons));
  const y = d3.scale.linear().domain([0, raster.neurons]).range([0, height]);
  const {canvas, pen, svg} = timePlot(box, height, 40);
  const axis = svg.append("g").attr({class: "axis", transform: `translate(${LEFT},${height})`});
  svg.append("text").attr({x: LEFT + plotWidth() / 2, y: height + 36, "text-anchor": "middle"}).text("step");
  const labels = svg.append("g");
  const colorOfBrick = d3.scale.ordinal().range(COLORS);
  const bands = raster.bands.map(([name, first, count]) => ({name, first, count, color: colorOfBrick(name.split(".")[0])}));
  const bandAt = (position) => bands[d3.bisector((band) => band.first).right(bands, position) - 1];
  const image = raster.shades && densityImage(raster);
  const times = image ? [] : unpack(raster.times, Float64Array);
  const positions = image ? [] : unpack(raster.positions, Uint32Array);
  const colors = Array.from(positions, (position) => bandAt(position).color);
  canvas.on("mousemove", function () {
    const [left, top] = d3.mouse(this);
    const position = Math.max(0, Math.floor(y.invert(top)));
    const band = bandAt(position);
    this.title = `${band.name}, neuron ${position - band.first} of ${band.count}, step ${Math.round(x.invert(left))}`;
  });

  function paintBands() {
    const shown = [];
    bands.forEach((band, i) => {
      const top = Math.max(0, y(band.first));
      const bottom = Math.min(height, y(band.first + band.count));
      if (bottom <= top) return;
      pen.fillStyle = i % 2 && bottom - top > 2 ? "#fff" : "#f1f5f9";
      pen.fillRect(0, top, plotWidth(), bottom - top);
      const middle = Math.min(height - 4, Math.max(7, (top + bottom) / 2));
      const last = shown[shown.length - 1];
      if (last && middle < last.middle + 13 && bottom - top > last.size) shown.pop();
      else if (last && middle < last.middle + 13) return;
      shown.push({...band, middle, size: bottom - top});
    });
    labels.selectAll("*").remove();
    labels.selectAll("text").data(shown).enter().append("text")
      .attr({x: LEFT - 8, y: (d) => d.middle + 4, "text-anchor": "end"}).style("fill", (d) => d.color)
      .text((d) => shortened(d.name));
  }

  function paint() {
    pen.clearRect(0, 0, plotWidth(), height);
    paintBands();
    const ticks = x.ticks(plotWidth() / 85).filter((step) => raster.ticksPerStep > 1 || Number.isInteger(step));
    axis.call(d3.svg.axis().scale(x).tickValues(ticks).tickFormat(whole).outerTickSize(0));
    if (image) {
      const span = tickX(image.width * raster.ticksPerColumn) - tickX(0);
      pen.imageSmoothingEnabled = span < image.width;
      pen.drawImage(image, tickX(-0.5), y(0), span, y(raster.neurons) - y(0));
    }
    const wide = Math.max(1, Math.min(6, 0.5 * (tickX(1) - tickX(0))));
    const tall = Math.max(1, 0.7 * (y(1) - y(0)));
    const [first, last] = x.domain().map((step) => d3.bisectLeft(times, step * raster.ticksPerStep));
    for (let i = first; i < last; ++i) {
      pen.fillStyle = colors[i];
      pen.fillRect(tickX(times[i]) - wide / 2, y(positions[i] + 0.5) - tall / 2, wide, tall);
    }
  }
  return {canvas, paint, y, height};
}

function tracePainter(box, trace, tickX) {
  const height = 50;
  const {canvas, pen, svg} = timePlot(box, height, 4);
  const ranges = unpack(trace.ranges, Float32Array);
  const [low, high] = d3.extent([...ranges.filter(isFinite), trace.threshold]);
  const y = d3.scale.linear().domain([low, high > low ? high : low + 1]).range([height - 4, 4]);
  const short = (value) => +value.toPrecision(3);
  svg.append("text").attr({x: LEFT - 8, y: 22, "text-anchor": "end"}).style("fill", "#0f172a").text(shortened(trace.name));
  svg.append("text").attr({x: LEFT - 8, y: 38, "text-anchor": "end"}).text(`${short(low)} to ${short(high)}`);
  function paint() {
    pen.fillStyle = "#f8fafc";
    pen.fillRect(0, 0, plotWidth(), height);
    pen.fillStyle = "#fca5a5";
    for (let left = 0; left < plotWidth(); left += 8) pen.fillRect(left, y(trace.threshold) - 0.5, 4, 1);
    pen.beginPath();
    for (let column = 0; 2 * column < ranges.length; ++column) {
      pen.lineTo(tickX(column * trace.ticksPerColumn - 0.5), y(ranges[2 * column]));
      pen.lineTo(tickX((column + 1) * trace.ticksPerColumn - 0.5), y(ranges[2 * column + 1]));
    }
    Object.assign(pen, {strokeStyle: COLORS[0], lineWidth: 1.3, lineJoin: "round"}).stroke();
  }
  return {canvas, paint};
}

function drawSpikes() {
  const raster = data.raster;
  const box = section("Spikes", `${whole(raster.spikes)} spikes${data.severalRuns ? " of the first run" : ""}` +
    `${raster.shades ? ", in bins: darker is more" : ""}. Scroll to zoom in time, with Shift to zoom in neurons. Drag to pan.`);
  const limits = [-0.5 / raster.ticksPerStep, (raster.ticks - 0.5) / raster.ticksPerStep];
  const x = d3.scale.linear().domain(limits).range([0, plotWidth()]);
  const tickX = (tick) => x(tick / raster.ticksPerStep);
  const spikes = rasterPainter(box, x, tickX);
  if (data.voltages.length) box.append("h3").text("Voltages, against the threshold (dashed). Choose neurons with --record.");
  const painters = [spikes, ...data.voltages.map((trace) => tracePainter(box, trace, tickX))];

  // Scales about `pixel`, moves by `shift` pixels, and stays within the limits.
  function adjust(scale, [least, most], factor, pixel, shift, narrowest) {
    const [from, to] = scale.domain();
    const span = Math.min(most - least, Math.max(narrowest, (to - from) * factor));
    const share = (pixel + shift) / scale.range()[1];
    const start = Math.max(least, Math.min(most - span, scale.invert(pixel) - share * span));
    scale.domain([start, start + span]);
  }
  function move(across, down, [left, top], dx, dy) {
    adjust(x, limits, across, left, dx, 4 / raster.ticksPerStep);
    adjust(spikes.y, [0, raster.neurons], down, top, dy, 4);
    painters.forEach((painter) => painter.paint());
  }
  for (const {canvas} of painters) {
    canvas.call(d3.behavior.drag().on("drag", () => move(1, 1, [0, 0], d3.event.dx, d3.event.dy)));
    canvas.on("wheel", function () {
      const factor = 1.003 ** (d3.event.deltaY || d3.event.deltaX);
      d3.event.preventDefault();
      move(d3.event.shiftKey ? 1 : factor, d3.event.shiftKey ? factor : 1, d3.mouse(this), 0, 0);
    });
  }
  move(1, 1, [0, 0], 0, 0);
}

// Layers from the top down. An edge that spans layers gets a waypoint in each, so that it goes round
// their nodes; one that closes a loop is laid out backwards.
function layOut(nodes, edges) {
  const state = new Map();
  const order = [];
  const visit = (i) => {
    state.set(i, "open");
    for (const edge of edges.filter((e) => e.from === i)) {
      edge.back = state.get(edge.to) === "open";
      if (!state.has(edge.to)) visit(edge.to);
    }
    state.set(i, "done");
    order.unshift(i);
  };
  nodes.forEach((node, i) => state.has(i) || visit(i));
  const ends = (edge) => (edge.back ? [edge.to, edge.from] : [edge.from, edge.to]);
  const layers = [];
  for (const i of order) {
    const parents = edges.map(ends).filter(([, to]) => to === i).map(([from]) => nodes[from].layer + 1);
    Object.assign(nodes[i], {layer: Math.max(0, ...parents), above: [], room: Math.max(190, 9 * nodes[i].name.length + 50)});
  }
  const place = (node) => (layers[node.layer] ??= []).push(node);
  nodes.forEach(place);
  for (const edge of edges) {
    const [top, bottom] = ends(edge).map((i) => nodes[i]);
    edge.path = [top];
    for (let layer = top.layer + 1; layer < bottom.layer; ++layer) {
      edge.path.push({layer, above: [], room: layer === top.layer + 1 ? 170 : 24});
      place(edge.path.at(-1));
    }
    edge.path.push(bottom);
    d3.pairs(edge.path).forEach(([upper, lower]) => lower.above.push(upper));
  }
  for (const layer of layers) {
    layer.forEach((node, i) => (node.wish = d3.mean(node.above, (upper) => upper.x) ?? i));
    layer.sort((a, b) => a.wish - b.wish);
    let left = -d3.sum(layer, (node) => node.room) / 2;
    for (const node of layer) Object.assign(node, {x: (left += node.room) - node.room / 2, y: 28 + 96 * node.layer});
  }
  return {width: d3.max(layers, (layer) => d3.sum(layer, (node) => node.room)) + 120, height: 96 * layers.length - 38};
}

function drawGraph(box, {nodes, edges}) {
  const size = layOut(nodes, edges);
  const width = Math.max(pageWidth, size.width);
  const svg = box.append("div").style("overflow-x", "auto").append("svg").attr({width, height: size.height});
  svg.append("marker").attr({id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto"})
    .append("path").attr({d: "M0 0L8 4L0 8", fill: "#94a3b8"});
  const all = svg.append("g").attr("transform", `translate(${width / 2},0)`);
  for (const edge of edges) {
    const [top, bottom] = [edge.path[0], edge.path.at(-1)];
    const lean = (node, other) => node.x + Math.max(-45, Math.min(45, (other.x - node.x) / 4)) + (edge.back ? 30 : 0);
    const points = [[lean(top, edge.path[1]), top.y + 22], ...edge.path.slice(1, -1).flatMap((p) => [[p.x, p.y - 18], [p.x, p.y + 18]]),
      [lean(bottom, edge.path.at(-2)), bottom.y - 22]];
    edge.labelAt = points.length > 2 ? [points[1][0], points[1][1] + 22] : [(points[0][0] + points[1][0]) / 2, top.y + (edge.back ? 66 : 52)];
    if (edge.back) points.reverse();
    const curves = d3.pairs(points).map(([[x0, y0], [x1, y1]]) => `C${x0},${(y0 + y1) / 2} ${x1},${(y0 + y1) / 2} ${x1},${y1}`);
    all.append("path").attr({class: "edge", d: `M${points[0]}${curves.join("")}`, "marker-end": "url(#arrow)"});
  }
  // Labels that would collide take turns above and below.
  const placed = [];
  for (const edge of edges) {
    const [x, y] = edge.labelAt;
    const clear = (dy) => placed.every((p) => Math.abs(p.y - y - dy) > 11 || Math.abs(p.x - x) > 3 * (p.length + edge.label.length));
    placed.push({x, y: y + ([0, -13, 13].find(clear) ?? 0), length: edge.label.length});
    all.append("text").attr({class: "label", x, y: placed.at(-1).y, "text-anchor": "middle"}).text(edge.label);
  }
  const node = all.selectAll(".node").data(nodes).enter().append("g")
    .attr({class: (d) => `node ${d.kind}`, transform: (d) => `translate(${d.x},${d.y})`});
  node.append("rect").attr({x: (d) => 15 - d.room / 2, y: -22, width: (d) => d.room - 30, height: 44, rx: (d) => (/put$/.test(d.kind) ? 22 : 7)});
  node.append("text").attr({class: "name", y: (d) => (d.detail ? -3 : 5), "text-anchor": "middle"}).text((d) => d.name);
  node.append("text").attr({y: 13, "text-anchor": "middle"}).text((d) => d.detail);
}

function drawScaffold() {
  const box = section("Scaffold", "Dashed boxes are casts that the compiler put in. +n is a delay that aligns a signal.");
  if (data.scaffold.nodes?.length) drawGraph(box, data.scaffold);
  const details = box.append("details").property("open", !data.scaffold.nodes);
  details.append("summary").text("Every brick, with the bricks inside it");
  details.append("pre").attr("class", "scroll").text(data.scaffold.text);
}

function drawCores(box) {
  const views = Object.keys(data.cores[0].shares).map((name) => ({name, of: (core) => core.shares[name], most: 1, text: percent}));
  for (const [name, key, text] of [["messages sent", "messages", whole], ["synaptic events", "events", whole], ["energy", "joules", (j) => withUnit(j, "J")]]) {
    if (key in data.cores[0]) views.push({name, of: (core) => core[key], most: d3.max(data.cores, (core) => core[key]) || 1, text});
  }
  const buttons = box.append("div").selectAll("button").data(views).enter().append("button").text((d) => d.name);
  const [columns, rows] = ["x", "y"].map((axis) => d3.max(data.cores, (core) => core[axis]) + 1);
  const chips = d3.nest().key((core) => core.chip).entries(data.cores);
  const side = Math.max(3, Math.min(52, Math.floor(Math.min(pageWidth, chips.length > 1 ? 330 : 620) / Math.max(columns, rows))));
  const svg = box.append("div").attr("class", "row").selectAll("svg").data(chips).enter().append("svg")
    .attr({width: Math.max(60, columns * side), height: rows * side + 20});
  svg.append("text").attr("y", 13).text((chip) => `chip ${chip.key}`);
  svg.append("rect").attr({y: 20, width: columns * side, height: rows * side, fill: "#f1f5f9", rx: 4});
  const core = svg.selectAll("g").data((chip) => chip.values).enter().append("g")
    .attr("transform", (d) => `translate(${d.x * side},${20 + d.y * side})`);
  const gap = side > 8 ? 1.5 : 0;
  const tiles = core.append("rect").attr({x: gap, y: gap, width: side - 2 * gap, height: side - 2 * gap, rx: 2 * gap});
  const figures = core.filter(() => side >= 40).append("text").attr({x: side / 2, y: side / 2 + 4, "text-anchor": "middle"}).style("font-size", "11px");
  core.append("title").text((d) => views.map((view) => `${view.name}: ${view.text(view.of(d))}`).join("\n"));
  const legend = box.append("p").attr("class", "note");
  function show(view) {
    buttons.classed("chosen", (d) => d === view);
    tiles.attr("fill", (d) => heat(0.1 + 0.9 * view.of(d) / view.most));
    figures.text((d) => (view.most === 1 ? view.text(view.of(d)) : d3.format(".2s")(view.of(d))))
      .style("fill", (d) => (view.of(d) > 0.45 * view.most ? "#fff" : "#0f172a"));
    legend.text(`Each square is a core. The darkest shade is ${view.text(view.most)}.`);
  }
  buttons.on("click", show);
  show(views[0]);
}

function drawCosts(box) {
  const costs = data.costs.sort((a, b) => b.joules - a.joules).slice(0, 30);
  box.append("h3").text("By brick: the cores' working time and the energy of their work");
  const table = box.append("table").attr("class", "costs");
  table.append("tr").selectAll("th").data(["", "time", "energy"]).enter().append("th").text((d) => d);
  const row = table.selectAll(".cost").data(costs).enter().append("tr");
  row.append("td").text((d) => d.name);
  for (const [key, unit] of [["seconds", "s"], ["joules", "J"]]) {
    const most = d3.max(costs, (d) => d[key]) || 1;
    const cell = row.append("td");
    cell.append("span").attr("class", "bar").style("width", (d) => `calc((100% - 80px) * ${d[key] / most})`);
    cell.append("span").text((d) => withUnit(d[key], unit));
  }
}

function drawChip() {
  const box = section("Chip", "From the emulator and its cost model. Nothing here was measured on silicon.");
  drawCores(box);
  if (data.costs?.length) drawCosts(box);
  box.append("h3").text("Resources");
  box.append("pre").text(data.resources);
}

// A notebook's cell may change its width, or have none until it is shown.
function draw() {
  if (pageWidth === innerWidthOfSections()) return;
  pageWidth = innerWidthOfSections();
  main.selectAll("*").remove();
  drawHeader();
  if (data.outputs?.length) drawOutputs();
  if (data.raster?.neurons) drawSpikes();
  if (data.scaffold) drawScaffold();
  if (data.cores.length) drawChip();
}

draw();
addEventListener("resize", draw);
