// Two runs or two systems, side by side. It opens at the first difference.
/* global records, h, show, plural, chip, facts, folded, inBatches, fieldList */

const SIDES = ["baseline", "candidate"];
const TONES = { added: "good", removed: "bad", changed: "warn", unchanged: "" };
const CONTEXT = 150; // shared characters that stay in view on either side of a change

function sides(draw) {
  return h("div", { class: "sides" }, SIDES.map((side) => h("div", { class: side }, draw(side))));
}

function sharedText(text) {
  if (text.length < 3 * CONTEXT) return text;
  const hidden = text.slice(CONTEXT, -CONTEXT);
  const unfold = () => button.replaceWith(h("span", {}, hidden));
  const button = h("button", { class: "gap", click: unfold }, plural(hidden.length, "character"));
  return [text.slice(0, CONTEXT), button, text.slice(-CONTEXT)];
}

// A change may be nothing but a line end.
function withLineEnds(text) {
  return text.replaceAll("\r", "\\r").replaceAll("\n", "↵\n");
}

function isAbsent(item, side) {
  return item.kind === (side === "baseline" ? "added" : "removed");
}

function drawChange(change) {
  const drawSide = (side) => {
    if (isAbsent(change, side)) return h("p", { class: "muted" }, "absent");
    const tag = side === "baseline" ? "del" : "ins";
    return h("pre", {}, change[side].map((piece, at) => (at % 2 ? h(tag, {}, withLineEnds(piece)) : sharedText(piece))));
  };
  return h("div", { class: "change" }, h("h4", {}, change.path), sides(drawSide));
}

function drawWhole(step) {
  return sides((side) => (isAbsent(step, side) ? h("p", { class: "muted" }, "absent") : fieldList(step[side])));
}

function drawStep(step) {
  const title = [
    h("span", { class: "number" }, step.number),
    h("span", { class: "muted" }, step.type),
    h("strong", {}, step.label),
    step.kind !== "unchanged" && chip(TONES[step.kind], step.kind),
  ];
  const body =
    step.kind === "changed"
      ? () => [inBatches(step.changes, drawChange), folded("Both in full", () => drawWhole(step))]
      : () => drawWhole(step);
  return h("section", { class: `step ${step.kind}` }, folded(title, body, step.isOpen));
}

// Steps that differ stand alone. Those between them come as one list each.
function stretchesOf(steps) {
  const stretches = [];
  for (const step of steps) {
    if (step.kind !== "unchanged") stretches.push(step);
    else if (Array.isArray(stretches.at(-1))) stretches.at(-1).push(step);
    else stretches.push([step]);
  }
  return stretches;
}

function drawStretch(steps) {
  if (!Array.isArray(steps)) return drawStep(steps);
  if (steps.length <= 4) return steps.map(drawStep);
  const middle = steps.slice(1, -2);
  const gap = folded(`${plural(middle.length, "more step")} without a change`, () => inBatches(middle, drawStep));
  return [drawStep(steps[0]), h("section", { class: "same" }, gap), steps.slice(-2).map(drawStep)];
}

function drawSource(name, source) {
  const about = [source.agent_name, source.status, source.events >= 0 && plural(source.events, "event")];
  return [
    h("span", { class: "muted" }, name),
    h("strong", {}, source.path),
    h("span", { class: "muted" }, about.filter(Boolean).join(" · ")),
  ];
}

function drawDiff(report) {
  const OPEN_AT_FIRST = 200;
  const different = report.steps.filter((step) => step.kind !== "unchanged");
  report.steps.forEach((step, at) => (step.number = at));
  different.forEach((step, at) => (step.isOpen = at < OPEN_AT_FIRST));

  const list = h("main", { class: "steps" }, stretchesOf(report.steps).map(drawStretch));
  const sections = list.querySelectorAll(":scope > .step:not(.unchanged)");
  const place = h("span", { class: "muted", role: "status" });
  let current = 0;
  function go(by) {
    if (!sections.length) return;
    sections[current].classList.remove("current");
    current = (current + by + sections.length) % sections.length;
    sections[current].classList.add("current");
    sections[current].firstChild.open = true;
    sections[current].scrollIntoView();
    place.textContent = `Difference ${current + 1} of ${sections.length}`;
  }

  const subject = report.of_systems ? "Systems" : "Runs";
  const title = `${subject} ${report.equivalent ? "are equivalent" : "differ"}`;
  const buttons = [
    h("button", { click: () => go(-1), title: "p" }, "Previous"),
    h("button", { click: () => go(1), title: "n" }, "Next"),
  ];
  const header = h(
    "header",
    {},
    h("div", { class: "line" }, h("h1", {}, title), different.length > 0 && h("nav", {}, place, buttons)),
    facts(Object.keys(TONES).map((kind) => [kind, report[kind]])),
    report.warning && h("p", { class: "banner warn" }, report.warning),
  );
  const sources = h("div", { class: "sources" }, sides((side) => drawSource(side, report[side])));
  show(title, h("div", { class: "screen" }, header, sources, list));
  document.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if ((key === "n" || key === "p") && !ctrlKey && !metaKey) go(key === "n" ? 1 : -1);
  });
  go(0);
}

drawDiff(records()[0]);
