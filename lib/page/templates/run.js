// A run: a timeline with a row for each call or other event, and the chosen row in full beside it.
/* global records, h, show, showOneOf, plural, chip, facts, folded, cutShort, payload, fieldList, highlight */

const ROW_HEIGHT = 28; // as in page.css
const KINDS = {
  run_start: "start",
  run_end: "end",
  llm_request: "model",
  llm_response: "model",
  tool_call: "tool",
  tool_result: "tool",
  state_change: "state",
  error: "error",
};
const TONES = { completed: "good", verified: "good", failed: "bad", mismatch: "bad", running: "warn" };

function duration(ms) {
  if (typeof ms !== "number") return null;
  if (ms < 1000) return `${Number(ms.toPrecision(3))} ms`;
  return ms < 120000 ? `${(ms / 1000).toFixed(2)} s` : `${(ms / 60000).toFixed(1)} min`;
}

function fieldOf(event, name) {
  return event.fields.find(([key]) => key === name)?.[1];
}

// --- Rows ---

function startRow(event) {
  const isRole = event.type === "state_change" && event.label === "role" && fieldOf(event, "after")?.[0] === '"';
  return {
    events: [],
    kind: isRole ? "role" : KINDS[event.type],
    label: isRole ? JSON.parse(fieldOf(event, "after")) : event.label === event.type ? "" : event.label,
    start: event.time_ms,
    end: event.time_ms,
    ms: null,
  };
}

// A call's result and error join its row.
function rowsOf(timeline) {
  const rows = [];
  const byId = new Map();
  for (const event of timeline) {
    const call = byId.get(event.call_id);
    const row = call ?? startRow(event);
    if (!call) {
      rows.push(row);
      byId.set(event.id, row);
    }
    row.events.push(event);
    row.hasFailed ||= event.status === "error" || event.type === "error" || fieldOf(event, "run_status") === '"failed"';
    row.ms = event.duration_ms ?? row.ms;
    if (call && row.ms === null) row.ms = Math.max(event.time_ms - row.start, 0) || null;
    if (call) row.end = row.start + row.ms;
  }
  stretchRoles(rows);
  return rows;
}

// A role lasts as long as the rows that are indented below it.
function stretchRoles(rows) {
  let open = [];
  for (const row of rows) {
    open = open.filter((role) => role.events[0].depth < row.events[0].depth);
    for (const role of open) role.end = Math.max(role.end, row.end);
    if (row.kind === "role") open.push(row);
  }
}

function previewOf({ kind, events }) {
  const said = events.at(-1).chat?.at(-1);
  if (said) return said.text || said.calls.map(({ name }) => `→ ${name}`).join(" ");
  if (kind === "role") return "";
  const shown = ["message", "input", "output", "after"].map((name) => fieldOf(events[0], name));
  return shown.find((json) => json && json !== "null") ?? "";
}

function searchTextOf(row) {
  const parts = row.events.flatMap((event) => [event.id, event.label, event.fields.flat()]);
  return [row.kind, parts].flat(2).join("\n").toLowerCase();
}

function matches(row, needle) {
  row.searchText ??= searchTextOf(row);
  // In a payload, quotes and backslashes are escaped.
  return row.searchText.includes(needle) || row.searchText.includes(JSON.stringify(needle).slice(1, -1));
}

function drawRow(row, span) {
  const [{ step, depth }] = row.events;
  const name = h("span", { class: "name" }, h("span", { class: "kind" }, row.kind));
  name.append(h("strong", {}, row.label), h("span", { class: "muted" }, previewOf(row).slice(0, 200)));
  name.style.paddingLeft = `${Math.min(Math.max(depth - 1, 0), 12) * 14}px`;

  const bar = h("span", { class: "bar" });
  bar.style.left = `${(100 * (row.start - span.start)) / span.ms}%`;
  bar.style.width = `${(100 * (row.end - row.start)) / span.ms}%`;
  return h(
    "div",
    { class: `row ${row.kind} ${row.hasFailed ? "failed" : ""}`, role: "option" },
    h("span", { class: "number" }, step),
    name,
    h("span", { class: "track" }, bar),
    h("span", { class: "number" }, duration(row.ms)),
  );
}

// --- The chosen row ---

function drawTurn(turn) {
  const tone = ["system", "user", "assistant", "tool"].includes(turn.role) ? turn.role : "other";
  const drawCall = (call) => h("div", { class: "request" }, h("strong", {}, `→ ${call.name}`), payload(call.arguments));
  return h(
    "div",
    { class: `turn ${tone}` },
    h("h4", {}, turn.role ?? "message"),
    turn.text && cutShort(turn.text, (text) => h("p", {}, text)),
    turn.calls.map(drawCall),
    turn.json && payload(turn.json),
  );
}

// What is new in a request is at its end, so a long one has its middle folded, unless it is searched.
function drawChat(turns, needle) {
  if (turns.length <= 5 || needle) return turns.map(drawTurn);
  const middle = turns.slice(1, -3);
  const earlier = folded(plural(middle.length, "earlier message"), () => middle.map(drawTurn));
  return [drawTurn(turns[0]), earlier, turns.slice(-3).map(drawTurn)];
}

function drawEvent(event, needle) {
  const isChat = event.chat?.length > 0;
  const holdsNeedle = (texts) => texts.some((text) => text?.toLowerCase().includes(needle));
  const isFoundOnlyInJson =
    isChat && needle && holdsNeedle(event.fields.flat()) && !holdsNeedle(event.chat.map((turn) => turn.text));
  const status = event.status !== "ok" && chip(event.status === "error" ? "bad" : "", event.status);
  return h(
    "section",
    {},
    h("div", { class: "line" }, h("h3", {}, event.type), status, h("span", { class: "muted" }, `step ${event.step}`)),
    isChat
      ? [drawChat(event.chat, needle), folded("As recorded", () => fieldList(event.fields), Boolean(isFoundOnlyInJson))]
      : fieldList(event.fields),
  );
}

function drawDetail(row, needle) {
  const [first] = row.events;
  const summary = facts([
    ["time", first.timestamp],
    ["duration", duration(row.ms)],
    ["id", first.id],
  ]);
  const detail = h("div", {}, h("h2", {}, row.label || first.type), summary);
  detail.append(...row.events.map((event) => drawEvent(event, needle)));
  highlight(detail, needle);
  return detail;
}

// --- The timeline ---

// Only the rows in view are in the document, so a long run is as quick as a short one.
class Timeline {
  constructor(rows) {
    const start = rows.reduce((earliest, row) => Math.min(earliest, row.start), Infinity);
    const end = rows.reduce((latest, row) => Math.max(latest, row.end), start + 1);
    this.span = { start, ms: end - start };
    this.rows = this.shown = rows;
    this.needle = "";
    this.sheet = h("div", { class: "sheet" });
    this.detail = h("aside", {});
    this.list = h(
      "div",
      {
        class: "timeline",
        role: "listbox",
        "aria-label": "Timeline",
        tabindex: 0,
        scroll: () => this.paint(),
        keydown: (event) => this.takeKey(event),
      },
      this.sheet,
    );
    new ResizeObserver(() => this.paint()).observe(this.list);
  }

  paint() {
    this.sheet.style.height = `${this.shown.length * ROW_HEIGHT}px`;
    const first = Math.max(Math.floor(this.list.scrollTop / ROW_HEIGHT) - 10, 0);
    const inView = this.shown.slice(first, first + Math.ceil(this.list.clientHeight / ROW_HEIGHT) + 20);
    const elements = inView.map((row) => {
      const element = drawRow(row, this.span);
      element.setAttribute("aria-selected", row === this.chosen);
      element.addEventListener("click", () => this.choose(row));
      return element;
    });
    this.sheet.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.sheet.replaceChildren(...elements);
  }

  choose(row) {
    const top = this.shown.indexOf(row) * ROW_HEIGHT;
    const { list, detail } = this;
    this.chosen = row;
    this.paint();
    list.scrollTop = Math.max(Math.min(list.scrollTop, top), top + ROW_HEIGHT - list.clientHeight);
    detail.replaceChildren(row ? drawDetail(row, this.needle) : h("p", { class: "muted" }, "No event to show."));
    detail.scrollTop = 0;
    detail.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  }

  takeKey(event) {
    const page = Math.floor(this.list.clientHeight / ROW_HEIGHT);
    const ends = event.target === this.list ? { Home: -Infinity, End: Infinity } : { Enter: 1 };
    const move = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, ...ends }[event.key];
    if (!move) return;
    event.preventDefault();
    const at = Math.max(Math.min(this.shown.indexOf(this.chosen) + move, this.shown.length - 1), 0);
    this.choose(this.shown[at]);
  }

  filter(needle, wantsFailures) {
    this.needle = needle.toLowerCase();
    this.shown = this.rows.filter((row) => (row.hasFailed || !wantsFailures) && (!needle || matches(row, this.needle)));
    this.choose(this.shown.includes(this.chosen) ? this.chosen : this.shown[0]);
  }
}

function drawFilters(timeline) {
  const keydown = (event) => timeline.takeKey(event);
  const search = h("input", { type: "search", placeholder: "Search", "aria-label": "Search", input: apply, keydown });
  const failures = h("input", { type: "checkbox", change: apply });
  const count = h("span", { class: "muted", role: "status" }, plural(timeline.rows.length, "row"));
  function apply() {
    timeline.filter(search.value, failures.checked);
    count.textContent = `${timeline.shown.length.toLocaleString("en")} of ${plural(timeline.rows.length, "row")}`;
  }
  return h("div", { class: "line filters" }, search, h("label", {}, failures, " Failures only"), count);
}

function drawSummary(run, menu) {
  const title = h("h1", {}, run.agent_name);
  const chips = [run.status, run.integrity].map((word) => chip(TONES[word] ?? "", word));
  return h(
    "header",
    {},
    h("div", { class: "line" }, title, chips, h("span", { class: "muted" }, run.path), menu),
    facts([
      ["events", run.events?.toLocaleString("en")],
      ["model calls", run.llm_calls],
      ["tool calls", run.tool_calls],
      ["duration", duration(run.duration_ms)],
      ["tokens", run.tokens?.total.toLocaleString("en")],
      ["cost", run.cost_usd !== null && `$${Number(run.cost_usd.toFixed(6))}`],
      ["started", run.created_at],
      ["run", run.run_id],
    ]),
    run.failure && h("p", { class: "banner bad" }, `${run.failure.type}: ${run.failure.message}`),
  );
}

function drawRun(run, menu) {
  const timeline = new Timeline(rowsOf(run.timeline));
  const left = h("div", { class: "left" }, drawFilters(timeline), timeline.list);
  const panes = h("main", { class: "panes" }, left, timeline.detail);
  show(`${run.agent_name}: ${run.status}`, h("div", { class: "screen" }, drawSummary(run, menu), panes));

  const { rows } = timeline;
  timeline.choose(rows.find((row) => row.hasFailed) ?? rows.find((row) => row.kind === "model") ?? rows[0]);
  timeline.list.focus();
}

showOneOf(records(), (run) => `${run.agent_name} · ${run.status} · ${run.run_id}`, drawRun);
