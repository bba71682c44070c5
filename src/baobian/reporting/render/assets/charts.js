// Draws each canvas from the chart that its `data-chart` names. A click on a point opens the reader.

const style = getComputedStyle(document.body);
const RULE = style.getPropertyValue("--rule");
Chart.defaults.font.family = style.fontFamily;
Chart.defaults.color = style.getPropertyValue("--muted");
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.devicePixelRatio = Math.max(2, devicePixelRatio); // sharp on paper too

const legend = (display) => ({ display, position: "bottom", onClick: null, labels: { boxWidth: 10, boxHeight: 10 } });

function ring({ series: [{ points }] }) {
  const dataset = { points, data: points.map((it) => it.count), backgroundColor: points.map((it) => it.colour) };
  return { type: "doughnut", datasets: [dataset], options: { cutout: "66%" }, legend: legend(false) };
}

function balance({ series }) {
  const datasets = series.map(({ name, colour, points }, place) => ({
    points,
    label: name,
    data: points.map((it) => (place ? it.count : -it.count)),
    backgroundColor: colour,
    borderRadius: 3,
    maxBarThickness: 18,
  }));
  const size = (value) => Math.abs(value).toLocaleString("en");
  const scales = {
    x: { stacked: true, grid: { color: RULE }, border: { display: false }, ticks: { precision: 0, maxRotation: 0, callback: size } },
    y: { stacked: true, grid: { display: false }, border: { display: false }, ticks: { autoSkip: false, color: style.color } },
  };
  return { type: "bar", datasets, options: { indexAxis: "y", scales }, legend: legend(true) };
}

function lines({ series }) {
  const datasets = series.map(({ name, colour, points }) => ({
    points,
    label: name,
    data: points.map((it) => it.share),
    borderColor: colour,
    backgroundColor: colour,
    borderWidth: 2,
    pointRadius: points.length > 40 ? 2 : 3.5,
    pointBackgroundColor: points.map((it) => (it.hollow ? "white" : colour)),
    clip: false,
  }));
  if (series.length === 1) {
    const [{ colour, points }] = series;
    const edge = (name) => ({ data: points.map((it) => (it.share === null ? null : it[name])), borderWidth: 0, pointStyle: false, clip: 0 });
    datasets.push(edge("low"), { ...edge("high"), fill: "-1", backgroundColor: `${colour}22` });
  }
  const percent = (value) => `${Math.round(100 * value)}%`;
  // A period of two reviews has an interval that would flatten all the others, so its band may run off the top.
  const top = Math.max(0.05, ...series.flatMap(({ points }) => points.map((it) => (it.small ? it.share : it.high))));
  const step = [0.01, 0.02, 0.05, 0.1, 0.2].find((size) => top <= 5 * size);
  const scales = {
    x: { grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 16 } },
    y: { min: 0, max: step * Math.ceil(top / step), grid: { color: RULE }, border: { display: false }, ticks: { stepSize: step, callback: percent } },
  };
  const interaction = { mode: series.length === 1 ? "index" : "nearest", intersect: false };
  return { type: "line", datasets, options: { scales, interaction }, legend: legend(series.length > 1) };
}

function draw(canvas, chart, openReader) {
  const { type, datasets, options, legend } = { ring, balance, lines }[chart.kind](chart);
  // The edges of an interval's band have no points of their own.
  const pointOf = ({ datasetIndex, index, dataIndex }) => datasets[datasetIndex].points?.[index ?? dataIndex];
  const chosen = (elements) => elements.map(pointOf).find((point) => point?.count);
  const tooltip = {
    displayColors: false,
    filter: pointOf,
    callbacks: { title: ([item]) => item && pointOf(item).title, label: (item) => pointOf(item).tip.split(" · ") },
  };
  return new Chart(canvas, {
    type,
    data: { labels: chart.labels, datasets },
    options: {
      ...options,
      plugins: { legend, tooltip },
      onHover: (_, elements) => (canvas.style.cursor = chosen(elements) ? "pointer" : ""),
      onClick: (_, elements) => chosen(elements) && openReader(chosen(elements)),
    },
  });
}

let charts = [];

function drawCharts(byName, openReader) {
  charts.forEach((chart) => chart.destroy());
  charts = [...document.querySelectorAll("canvas[data-chart]")].map((canvas) => draw(canvas, byName[canvas.dataset.chart], openReader));
}

matchMedia("print").addEventListener("change", () => charts.forEach((chart) => chart.resize()));
