"use strict";
const template = JSON.parse(document.getElementById("template").textContent);
const views = [...document.querySelectorAll(".view")];
const figures = new Map();
const drawnAt = new WeakMap();

// A figure is drawn when it is first needed, and again whenever its width has changed.
function draw(plot) {
  const width = plot.clientWidth;
  if (!width || drawnAt.get(plot) === width) return;
  drawnAt.set(plot, width);
  const view = plot.closest(".view");
  if (!figures.has(view)) figures.set(view, JSON.parse(view.querySelector(".figures").textContent));
  const { data, layout } = structuredClone(figures.get(view)[plot.dataset.figure]);
  layout.xaxis.nticks = Math.max(3, Math.floor(width / 75));
  Plotly.newPlot(plot, data, { ...layout, width, template }, { displayModeBar: false });
}

const near = new Set();
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) near[isIntersecting ? "add" : "delete"](target);
  near.forEach(draw);
}, { rootMargin: "400px" });
document.querySelectorAll(".plot").forEach((plot) => watcher.observe(plot));
addEventListener("resize", () => near.forEach(draw));

let current;
function show() {
  current = views.find((view) => `#${view.id}` === location.hash) ?? views[0];
  for (const view of views) view.hidden = view !== current;
}
addEventListener("hashchange", () => { show(); scrollTo(0, 0); });
show();

// Figures cannot reflow once printing has begun, so the page takes the paper's width first.
// A person's page prints alone, to be handed to their doctor. The overview prints everyone.
let unfolded = [];
addEventListener("beforeprint", () => {
  document.body.classList.add("paper");
  if (current.id === "overview") for (const view of views) view.hidden = false;
  unfolded = [...document.querySelectorAll("details.earlier:not([open])")];
  for (const details of unfolded) details.open = true;
  for (const plot of document.querySelectorAll(".view:not([hidden]) .plot")) {
    if (!plot.closest("details:not([open])")) draw(plot);
  }
});
addEventListener("afterprint", () => {
  document.body.classList.remove("paper");
  for (const details of unfolded) details.open = false;
  show();
  near.forEach(draw);
});
document.getElementById("print").addEventListener("click", () => print());
