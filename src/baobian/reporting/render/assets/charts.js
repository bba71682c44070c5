// The charts. Every point comes with its words and its selection, so nothing is counted here.

/** Draws each canvas under `root` from the chart that its `data-chart` names. Choosing a point calls `open`. */
function drawCharts(root, charts, open) {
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
    const datasets = series.map(({ name, colour, points }, index) => ({
      points,
      label: name,
      data: points.map((it) => (index ? it.count : -it.count)),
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

  function lines({ series, gaps }) {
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
      x: { offset: true, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 16 } },
      y: { min: 0, max: step * Math.ceil(top / step), grid: { color: RULE }, border: { display: false }, ticks: { stepSize: step, callback: percent } },
    };
    const interaction = { mode: series.length === 1 ? "index" : "nearest", intersect: false };
    return { type: "line", datasets, options: { scales, interaction }, legend: legend(series.length > 1), plugins: [hatching(gaps)] };
  }

  /** Hatches the periods that have no reviews, and says how many they are where there is room. */
  function hatching(gaps) {
    const hatch = Object.assign(document.createElement("canvas"), { width: 7, height: 7 });
    const pen = Object.assign(hatch.getContext("2d"), { strokeStyle: RULE });
    pen.stroke(new Path2D("M0 7L7 0"));
    function beforeDatasetsDraw({ ctx, chartArea: { top, height }, scales: { x } }) {
      ctx.save();
      Object.assign(ctx, { font: `12px ${style.fontFamily}`, textAlign: "center" });
      for (const { before, after, words } of gaps) {
        const [left, right] = [before + 0.5, after - 0.5].map((value) => x.getPixelForDecimal((value + 0.5) / x.getLabels().length));
        ctx.fillStyle = ctx.createPattern(hatch, "repeat");
        ctx.fillRect(left, top, right - left, height);
        ctx.fillStyle = Chart.defaults.color;
        if (words.some((line) => ctx.measureText(line).width > right - left)) continue;
        words.forEach((line, index) => ctx.fillText(line, (left + right) / 2, top + height / 2 + 16 * index - 4));
      }
      ctx.restore();
    }
    return { id: "gaps", beforeDatasetsDraw };
  }

  /** The arrow keys move the tooltip from point to point, and Enter opens one. */
  function useKeyboard(chart, stops, pointOf, choose) {
    const status = chart.canvas.parentElement.querySelector("[role=status]");
    let current = -1;
    function moveTo(index) {
      current = index;
      const active = current < 0 ? [] : [stops[current]];
      chart.setActiveElements(active);
      chart.tooltip.setActiveElements(active, { x: 0, y: 0 });
      chart.update();
      status.textContent = active.map(pointOf).map(({ title, tip }) => `${title} · ${tip}`).join();
    }
    chart.canvas.addEventListener("keydown", (event) => {
      const next = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: stops.length - 1 }[event.key];
      if (event.altKey || event.metaKey || !stops.length) return;
      if (next !== undefined) moveTo(Math.max(0, Math.min(next, stops.length - 1)));
      else if (current >= 0 && ["Enter", " "].includes(event.key)) choose([stops[current]]);
      else return;
      event.preventDefault();
    });
    chart.canvas.addEventListener("focus", () => chart.canvas.matches(":focus-visible") && stops.length && moveTo(Math.max(0, current)));
    chart.canvas.addEventListener("blur", () => {
      const left = current;
      moveTo(-1);
      current = left;
    });
  }

  function draw(canvas) {
    const spec = charts[canvas.dataset.chart];
    const { type, datasets, options, legend, plugins } = { ring, balance, lines }[spec.kind](spec);
    // The edges of an interval's band have no points of their own.
    const pointOf = ({ datasetIndex, index, dataIndex }) => datasets[datasetIndex].points?.[index ?? dataIndex];
    const chosen = (elements) => elements.map(pointOf).map((point) => point?.instead ?? point).find((it) => it?.count);
    const choose = (elements) => chosen(elements) && open(chosen(elements));
    const tooltip = {
      displayColors: false,
      filter: pointOf,
      callbacks: { title: ([item]) => item && pointOf(item).title, label: (item) => pointOf(item).tip.split(" · ") },
    };
    const onHover = (_, elements) => (canvas.style.cursor = chosen(elements) ? "pointer" : "");
    const chart = new Chart(canvas, {
      type,
      plugins,
      data: { labels: spec.labels, datasets },
      options: { ...options, plugins: { legend, tooltip }, onHover },
    });
    // Chart.js's own click waits for the next frame, and is lost if the mouse moves first.
    const { interaction } = chart.options;
    canvas.addEventListener("click", (event) => choose(chart.getElementsAtEventForMode(event, interaction.mode, interaction, false)));
    const stops = spec.labels.flatMap((_, index) => spec.series.map((_, datasetIndex) => ({ datasetIndex, index })));
    useKeyboard(chart, stops.filter((stop) => chosen([stop])), pointOf, choose);
    return chart;
  }

  for (const chart of Object.values(Chart.instances)) if (!chart.canvas.isConnected) chart.destroy();
  const drawn = [...root.querySelectorAll("canvas[data-chart]")].map(draw);
  matchMedia("print").addEventListener("change", () => drawn.forEach((chart) => chart.canvas && chart.resize()));
}
