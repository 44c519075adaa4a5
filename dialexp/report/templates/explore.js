// Draws the filters, the list and what is open.

const PAGE = 100; // entries that the list grows by
const HALF_WIDTH = 16; // characters that a menu shows beside another
const CLOSED = { open: null, beside: null, task: null };
const isWide = matchMedia("(min-width: 900px)");

let listed, open;

/** The entry for a dialogue's task, which the list grows to hold; undefined if the filters leave it out. */
function entryOf(dialogue) {
  const position = listed.findIndex(([run]) => (run.task ?? run) === (dialogue.task ?? dialogue));
  grow(position + 1);
  return byId("list").children[position];
}

// The filters

function field(title, key, control, redraw = drawList) {
  let isTyping = false;
  Object.assign(control, { name: key, ariaLabel: title, value: state.get(key) ?? control.value });
  if (control.selectedIndex < 0) control.selectedIndex = 0;
  // A menu cuts a long name. So it gets the whole width, and a name that is still too long stands below it in full.
  const whole = element("span.chosen");
  const label = element("label", element("span.soft", title), control, whole);
  function name() {
    const text = control.selectedOptions?.[0].text ?? "";
    label.classList.toggle("wide", text.length > HALF_WIDTH);
    whole.textContent = text.length > 2 * HALF_WIDTH ? text : "";
  }
  name();
  control.onblur = () => (isTyping = false);
  control.oninput = () => {
    go({ [key]: control.value, ...CLOSED }, { amends: isTyping });
    isTyping = key === "text";
    name();
    redraw();
  };
  return label;
}

function choices(options) {
  const select = element("select");
  const groups = new Map([["", select]]);
  for (const { value, label, group = "" } of options) {
    if (!groups.has(group)) groups.set(group, select.appendChild(Object.assign(element("optgroup"), { label: group })));
    groups.get(group).append(Object.assign(element("option", label), { value }));
  }
  return select;
}

function drawAll() {
  const outcomes = choices(content.outcomes.map(({ name }) => ({ value: name, label: name })));
  const fields = Object.entries(outcome().filters).map(([key, { title, options }]) => field(title, key, choices([{ value: "", label: "–" }, ...options])));
  const search = field("Text", "text", Object.assign(element("input"), { type: "search", placeholder: "a word or an id" }));
  byId("filters").replaceChildren(...(content.outcomes.length > 1 ? [field("Judged by", "of", outcomes, drawAll)] : []), ...fields, search);
  drawList();
}

// The list

function badge(dialogue, label = "") {
  const tone = !outcome().judged ? "" : members("outcome", "good").has(dialogue.position) ? "better" : members("outcome", "bad").has(dialogue.position) ? "worse" : "";
  return element(`span.badge.${tone}`, label + outcome().values[dialogue.position]);
}

function entry(runs) {
  const [first] = runs;
  const opening = first.steps?.find((step) => step.kind === "user" && step.text)?.text ?? Object.values(first.texts ?? {})[0];
  const fate = labelsOf(first, "tasks").filter((label) => label !== "unchanged");
  const sides = [...versions].map(([side, name]) => {
    const own = runs.filter((run) => run.side === side);
    return own.length > 0 && element(`span.${colourOf(own[0])}`, element("i.key"), name, own.slice(0, 8).map((run) => badge(run, " ")), own.length > 8 && " …");
  });
  const made = element(
    "button.entry",
    element("span.line", element("b", titleOf(first)), fate.map((label) => element("span.tag", label))),
    element("span.sides.soft", sides),
    opening && opening !== titleOf(first) && element("span.line.soft", element("span", opening.slice(0, 120))),
  );
  made.onclick = () => choose(runs, { reading: !isWide.matches });
  return made;
}

function grow(length = byId("list").children.length + PAGE) {
  const list = byId("list");
  list.append(...listed.slice(list.children.length, length).map(entry));
  byId("more").hidden = list.children.length === listed.length;
}

function drawList() {
  listed = narrowed();
  const [runs, tasks] = [listed.flat().length, listed.filter(([run]) => run.task !== null).length];
  byId("count").textContent = `${counted(runs, content.unit)}${tasks ? ` of ${counted(tasks, "task")}` : ""}.`;
  byId("clear").hidden = runs === dialogues.length;
  byId("list").replaceChildren();
  grow();
  drawOpen();
}

// What is open

function choose(runs, { reading = false, amends = false } = {}) {
  const dialogue = toRead(runs);
  go({ ...CLOSED, open: address(dialogue) }, { amends: amends || state.get("open") === address(dialogue) });
  drawOpen();
  reading ? byId("reading").focus({ preventScroll: true }) : entryOf(dialogue).focus();
}

/** On a phone, the transcript takes the list's place only if it was asked for. */
function drawOpen() {
  const asked = dialogues[content.opened] ?? at("open") ?? toRead(runsOf(state.get("task")));
  byId("unknown").replaceChildren(...unknown().map((said) => element("p.notice", said)));
  byId("list").querySelector("[aria-current]")?.removeAttribute("aria-current");
  byId("panes").classList.toggle("is-reading", Boolean(asked));
  open = asked ?? (state.has("open") || state.has("task") ? undefined : toRead(listed[0] ?? []));
  if (!open) return byId("reading").replaceChildren(element("p.soft", listed.length ? "Choose a dialogue in the list." : "No dialogue fits all of these filters."));
  entryOf(open)?.setAttribute("aria-current", "true");
  drawReading(open, state.get("beside") === ALONE ? undefined : mates(open).find((run) => run === at("beside")) ?? mates(open)[0]);
  if (!asked && !isWide.matches) return;
  if (asked && isWide.matches) entryOf(open)?.scrollIntoView({ block: "nearest" });
  (isWide.matches ? byId("reading") : window).scrollTo(0, 0);
  const hits = [...byId("reading").querySelectorAll("mark")].filter((mark) => searchable(mark.textContent) === searchable(state.get("text") ?? ""));
  hits[0]?.scrollIntoView({ block: "center" });
}

/** The features that the list is narrowed by, or else those that the answer names. */
function marking() {
  const chosen = [state.get("has"), state.get("lacks")].filter(Boolean);
  const evidence = outcome().evidence.filter(({ name, always }) => (chosen.length ? chosen.includes(name) : always));
  const features = sample.features.map((feature, number) => [number, { ...feature, ...evidence.find(({ name }) => name === feature.name) }]);
  return { searched: state.get("text"), features: new Map(features.filter(([, feature]) => feature.label)) };
}

/** Redraws the transcript, and leaves the keyboard on the same control. */
function adjust(changes, control) {
  go({ task: null, open: address(open), ...changes });
  drawOpen();
  byId("reading").querySelector(control)?.focus();
}

/** With a menu of the `runs` that could stand in its place, under the address's `key`. */
function heading(dialogue, runs, key) {
  const picker = runs.length > 1 && choices(runs.map((run) => ({ value: address(run), label: `${versions.size > 2 ? `${versions.get(run.side)}: ` : ""}${run.id} (${outcome().values[run.position]})` })));
  if (picker) Object.assign(picker, { name: key, value: address(dialogue), ariaLabel: `Run of ${versions.get(dialogue.side)}`, oninput: () => adjust({ [key]: picker.value }, `[name=${key}]`) });
  return element(`div.heading.${colourOf(dialogue)}`, element("b", element("i.key"), versions.get(dialogue.side)), picker || element("code.soft", dialogue.id), badge(dialogue, `${outcome().name}: `));
}

function facts(dialogue) {
  const labels = [...labelsOf(dialogue, "crash").slice(0, 1).map(() => "crashed"), ...labelsOf(dialogue, "has")];
  const list = element("ul", labels.map((label) => element("li", label)));
  const what = labels.length > 0 && Object.assign(element("details.facts.soft", element("summary", `Has ${labels.length} of the things that the report names`), list), { open: labels.length <= 3 });
  return element("div", what, dialogue.steps && prefaceView(dialogue, sample.prompts[dialogue.prompt], marking()));
}

function drawReading(dialogue, mate) {
  const runs = mate ? [mate, dialogue].sort((one, other) => placeOf(one) - placeOf(other)) : [dialogue];
  const about = ["tasks", "account", "segment"].flatMap((key) => labelsOf(dialogue, key).slice(key === "account" ? -1 : 0));
  const label = mate ? "Show this run alone" : versions.size > 1 ? "Show both versions" : "Show another run beside it";
  const toggle = mates(dialogue).length > 0 && button(label, () => adjust({ beside: mate && ALONE }, ".toggle"), "quiet.toggle");
  const columns = (draw) => element(mate ? "div.pair" : "div", runs.map(draw));
  const own = runsOf(dialogue.task).filter((run) => !mate || versions.size !== 2 || run.side === dialogue.side);
  const headings = columns((run) => (run === mate ? heading(run, mates(dialogue), "beside") : heading(run, own, "open")));
  headings.classList.add("headings");
  const names = runs.map((run) => (versions.size > 1 ? versions.get(run.side) : `run ${run.id}`));
  const { rows, lead } = !dialogue.steps
    ? { rows: element("p.soft", "There are no transcripts, since report.transcripts is false.") }
    : mate ? pairView(runs, names, marking(), content.differences.main[runs.map((run) => run.writes).join(" ")])
    : { rows: dialogue.steps.map((step) => stepView(step, marking())) };
  const evidence = [rows].flat().map((row) => (row.matches(".marked") ? row : row.querySelector(".marked"))).filter(Boolean);
  const toEvidence = evidence.length > 0 && button("Go to the evidence", () => evidence[0].scrollIntoView({ block: "center" }), "quiet");
  const top = element("div.top", button("← The list", backToList, "back"), element("h2", titleOf(dialogue)), about.map((label) => element("span.tag", label)), element("span.actions", toEvidence, toggle));
  byId("reading").replaceChildren(element(mate ? "div" : "div.single", top, lead, headings, columns(facts), rows));
}

function backToList() {
  if (!isWide.matches) go(CLOSED);
  byId("panes").classList.remove("is-reading");
  ((open && entryOf(open)) ?? byId("filters").querySelector("input")).focus();
}

// Events

byId("more").onclick = () => grow();
byId("clear").onclick = () => {
  go(Object.fromEntries([...state.keys()].filter((key) => key !== "of").map((key) => [key, null])));
  drawAll();
};
byId("list").addEventListener("keydown", (event) => {
  const position = [...byId("list").children].indexOf(event.target);
  const next = position + { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "ArrowRight" && !event.altKey) choose(listed[position], { reading: true });
  if (!listed[next]) return;
  event.preventDefault();
  grow(next + 1);
  if (isWide.matches) choose(listed[next], { amends: state.has("open") });
  else byId("list").children[next].focus();
});
byId("reading").addEventListener("keydown", (event) => event.key === "Escape" && backToList());

function restore() {
  const left = open;
  state = new URLSearchParams(location.hash.slice(1));
  drawAll();
  if (left && !isWide.matches && !byId("panes").classList.contains("is-reading")) entryOf(left)?.focus();
}

history.scrollRestoration = "manual";
// In a frame, as in MLflow, there is no report beside the page.
if (window.top !== window) byId("to-report")?.remove();
window.addEventListener("hashchange", restore);
restore();
