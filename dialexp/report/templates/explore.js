// The list, its filters, and what is open. The address mirrors the state, so that the report can link to a list.

const PAGE = 100; // dialogues that the list grows by
const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const sample = JSON.parse(byId("sample").textContent);
const versions = new Map(content.versions);
const natural = new Intl.Collator("en", { numeric: true }).compare;
const dialogues = content.dialogues.map((facts, position) => ({ ...facts, ...sample.transcripts[position], position }));
const inOrder = [...dialogues].sort((one, other) => natural(one.task ?? "", other.task ?? ""));
const isWide = matchMedia("(min-width: 900px)");

let state, listed, open;

const outcome = () => content.outcomes.find(({ name }) => name === state.get("of")) ?? content.outcomes[0];
const titleOf = ({ id, task }) => (task === null ? id : /\s/.test(task) ? task : `Task ${task}`);
const placeOf = (dialogue) => [...versions.keys()].indexOf(dialogue.side);
const colourOf = (dialogue) => (placeOf(dialogue) ? "alternate" : "baseline");
const address = (dialogue) => `${dialogue.side}:${dialogue.id}`;

function members(key, value) {
  const option = outcome().filters[key]?.options.find((option) => option.value === value);
  return option && (option.members ??= new Set(option.dialogues));
}

function textOf(dialogue) {
  const steps = (dialogue.steps ?? []).flatMap((step) => [step.text, step.tool, step.arguments, step.result]);
  return (dialogue.searchable ??= [dialogue.id, dialogue.task, ...Object.values(dialogue.texts ?? {}), ...steps].join("\n").toLowerCase());
}

function narrowed() {
  const sets = Object.keys(outcome().filters).map((key) => members(key, state.get(key))).filter(Boolean);
  const searched = state.get("text")?.toLowerCase();
  const fitting = inOrder.filter((dialogue) => sets.every((set) => set.has(dialogue.position)) && (!searched || textOf(dialogue).includes(searched)));
  const first = new Set(outcome().first);
  return fitting.sort((one, other) => first.has(other.position) - first.has(one.position));
}

function change(key, value) {
  if (value) state.set(key, value);
  else state.delete(key);
  try {
    history.replaceState(null, "", `#${state}`);
  } catch {
    // MLflow's frame has no address of its own.
  }
}

// The filters

function field(title, key, control, redraw = drawList) {
  control.name = key;
  control.ariaLabel = title;
  control.value = state.get(key) ?? control.value;
  control.oninput = () => {
    change(key, control.value);
    change("open", null);
    redraw();
  };
  return element("label", element("span.soft", title), control);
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

function badge(dialogue) {
  const tone = !outcome().judged ? "" : members("outcome", "good").has(dialogue.position) ? "better" : members("outcome", "bad").has(dialogue.position) ? "worse" : "";
  return element(`span.badge.${tone}`, `${outcome().name}: ${outcome().values[dialogue.position]}`);
}

function labelsOf(dialogue, key) {
  return (outcome().filters[key]?.options ?? []).filter(({ value }) => members(key, value).has(dialogue.position)).map(({ label }) => label);
}

function entry(dialogue) {
  const opening = dialogue.steps?.find((step) => step.kind === "user" && step.text)?.text ?? Object.values(dialogue.texts ?? {})[0];
  const fate = labelsOf(dialogue, "tasks").filter((label) => label !== "unchanged");
  const made = element(
    `button.entry.${colourOf(dialogue)}`,
    element("span.line", element("b", titleOf(dialogue)), fate.map((label) => element("span.tag", label)), badge(dialogue)),
    element("span.line.soft", element("span", element("i.key"), versions.get(dialogue.side), opening && ` · ${opening.slice(0, 120)}`)),
  );
  made.onclick = () => choose(dialogue, { reading: !isWide.matches });
  return (dialogue.entry = made);
}

function grow() {
  const list = byId("list");
  list.append(...listed.slice(list.children.length, list.children.length + PAGE).map(entry));
  byId("more").hidden = list.children.length === listed.length;
}

function drawList() {
  listed = narrowed();
  const tasks = new Set(listed.map((dialogue) => dialogue.task).filter((task) => task !== null));
  byId("count").textContent = `${counted(listed.length, "dialogue")}${tasks.size ? ` of ${counted(tasks.size, "task")}` : ""}.`;
  byId("clear").hidden = listed.length === dialogues.length;
  byId("list").replaceChildren();
  grow();
  const asked = dialogues[content.opened] ?? dialogues.find((dialogue) => address(dialogue) === state.get("open"));
  show(asked ?? listed[0], Boolean(asked));
}

// What is open

function choose(dialogue, { reading = false } = {}) {
  change("open", address(dialogue));
  show(dialogue, true);
  (reading ? byId("reading") : dialogue.entry).focus();
}

/** On a phone, the transcript takes the list's place only if it was `asked` for. */
function show(dialogue, asked) {
  open?.entry?.removeAttribute("aria-current");
  open = dialogue;
  dialogue?.entry?.setAttribute("aria-current", "true");
  byId("panes").classList.toggle("is-reading", asked);
  if (dialogue) drawReading(dialogue, mates(dialogue)[0]);
  else byId("reading").replaceChildren(element("p.soft", "No dialogue fits all of these filters."));
  byId("reading").scrollTop = 0;
}

/** The other versions' runs of the same task, or a lone version's other runs; first those with another outcome. */
function mates(dialogue) {
  const isAlike = (other) => outcome().values[other.position] === outcome().values[dialogue.position];
  const others = dialogues.filter((other) => other.task !== null && other.task === dialogue.task && (versions.size > 1 ? other.side !== dialogue.side : other !== dialogue));
  return others.sort((one, other) => isAlike(one) - isAlike(other));
}

/** The features that the list is narrowed by, or else those that the answer names. */
function marking() {
  const chosen = [state.get("has"), state.get("lacks")].filter(Boolean);
  const evidence = outcome().evidence.filter(({ name, always }) => (chosen.length ? chosen.includes(name) : always));
  const features = sample.features.map((feature, number) => [number, { ...feature, ...evidence.find(({ name }) => name === feature.name) }]);
  return { searched: state.get("text"), features: new Map(features.filter(([, feature]) => feature.label)) };
}

function heading(dialogue, runs, onpick) {
  const picker = runs.length > 1 && choices(runs.map((run) => ({ value: run.position, label: `${versions.size > 2 ? `${versions.get(run.side)}: ` : ""}${run.id} (${outcome().values[run.position]})` })));
  if (picker) Object.assign(picker, { value: dialogue.position, ariaLabel: "Run", oninput: () => onpick(dialogues[picker.value]) });
  return element(`div.heading.${colourOf(dialogue)}`, element("b", element("i.key"), versions.get(dialogue.side)), picker || element("code.soft", dialogue.id), badge(dialogue));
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
  const other = mate ? undefined : mates(dialogue)[0];
  const toggle = (mate || other) && button(mate ? "Show this run alone" : versions.size > 1 ? "Show both versions" : "Show another run beside it", () => {
    drawReading(dialogue, other);
    byId("reading").querySelector(".toggle").focus();
  }, "quiet.toggle");
  const title = element("h2", titleOf(dialogue));
  const columns = (draw) => element(mate ? "div.pair" : "div", runs.map(draw));
  const headings = columns((run) => heading(run, run === mate ? mates(dialogue) : [], (picked) => drawReading(dialogue, picked)));
  headings.classList.add("headings");
  const { rows, lead } = !dialogue.steps
    ? { rows: element("p.soft", "There are no transcripts, since report.transcripts is false.") }
    : mate ? pairView(runs, runs.map((run) => (versions.size > 1 ? versions.get(run.side) : `run ${run.id}`)), marking())
    : { rows: dialogue.steps.map((step) => stepView(step, marking())) };
  const evidence = [rows].flat().map((row) => (row.matches(".marked") ? row : row.querySelector(".marked"))).filter(Boolean);
  const toEvidence = evidence.length > 0 && button("Go to the evidence", () => evidence[0].scrollIntoView({ block: "center" }), "quiet");
  const top = element("div.top", button("← The list", backToList, "back"), title, about.map((label) => element("span.tag", label)), element("span.actions", toEvidence, toggle));
  byId("reading").replaceChildren(element(mate ? "div" : "div.single", top, lead, headings, columns(facts), rows));
}

function backToList() {
  change("open", null);
  byId("panes").classList.remove("is-reading");
  (open?.entry?.isConnected ? open.entry : byId("filters").querySelector("input")).focus();
}

// Events

byId("more").onclick = grow;
byId("clear").onclick = () => {
  for (const key of [...state.keys()]) if (key !== "of") change(key, null);
  drawAll();
};
byId("list").onkeydown = (event) => {
  const position = listed.findIndex((dialogue) => dialogue.entry === event.target);
  const next = listed[position + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (event.key === "ArrowRight") choose(listed[position], { reading: true });
  if (!next) return;
  event.preventDefault();
  if (!next.entry?.isConnected) grow();
  if (isWide.matches) choose(next);
  else next.entry.focus();
};
byId("reading").onkeydown = (event) => event.key === "Escape" && backToList();
window.onhashchange = () => {
  state = new URLSearchParams(location.hash.slice(1));
  drawAll();
};
window.onhashchange();
