// What is shown: the data, and the view of it that the address holds. A link or Back restores the whole view.

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const sample = JSON.parse(byId("sample").textContent);
const versions = new Map(content.versions);
const natural = new Intl.Collator("en", { numeric: true }).compare;
const ALONE = "none"; // as the value of `beside`

const dialogues = content.dialogues.map((facts, position) => {
  const transcript = sample.transcripts[position];
  const { writes, calls } = content.differences.runs[position];
  transcript.steps?.filter((step) => step.kind === "call").forEach((step, k) => ([step.same, step.values] = calls[k]));
  return { ...facts, ...transcript, writes, position };
});
const inOrder = [...dialogues].sort((one, other) => natural(one.task ?? "", other.task ?? ""));

let state;

const outcome = () => content.outcomes.find(({ name }) => name === state.get("of")) ?? content.outcomes[0];
const titleOf = ({ id, task }) => (task === null ? id : /\s/.test(task) ? task : `Task ${task}`);
const placeOf = (dialogue) => [...versions.keys()].indexOf(dialogue.side);
const colourOf = (dialogue) => (placeOf(dialogue) ? "alternate" : "baseline");
const address = (dialogue) => `${dialogue.side}:${dialogue.id}`;
const at = (key) => dialogues.find((dialogue) => address(dialogue) === state.get(key));
const runsOf = (task) => dialogues.filter((dialogue) => task !== null && dialogue.task === task);

function members(key, value) {
  const option = outcome().filters[key]?.options?.find((option) => option.value === value);
  return option && (option.members ??= new Set(option.dialogues));
}

function labelsOf(dialogue, key) {
  return (outcome().filters[key]?.options ?? []).filter(({ value }) => members(key, value).has(dialogue.position)).map(({ label }) => label);
}

function textOf(dialogue) {
  const steps = (dialogue.steps ?? []).flatMap((step) => [step.text, step.tool, step.arguments, step.result]);
  return (dialogue.searchable ??= searchable([dialogue.id, titleOf(dialogue), ...Object.values(dialogue.texts ?? {}), ...steps].join("\n")));
}

/** The dialogues that fit all filters, as a list of runs per task. One that is searched for by its name comes first. */
function narrowed() {
  const sets = Object.keys(outcome().filters).map((key) => members(key, state.get(key))).filter(Boolean);
  const searched = searchable(state.get("text") ?? "");
  const fitting = inOrder.filter((dialogue) => sets.every((set) => set.has(dialogue.position)) && (!searched || textOf(dialogue).includes(searched)));
  const first = new Set(outcome().first);
  const rank = (run) => 2 * [run.id, run.task ?? run.id, titleOf(run)].some((name) => searchable(name) === searched) + first.has(run.position);
  const tasks = new Map();
  for (const run of fitting.sort((one, other) => rank(other) - rank(one))) {
    const key = run.task ?? run;
    (tasks.get(key) ?? tasks.set(key, []).get(key)).push(run);
  }
  return [...tasks.values()];
}

/** Of a task's runs, the one to read: a bad one of the latest version. */
function toRead(runs) {
  const isBad = (run) => members("outcome", "bad").has(run.position);
  return [...runs].sort((one, other) => placeOf(other) - placeOf(one) || isBad(other) - isBad(one))[0];
}

/** The other versions' runs of the same task, or a lone version's other runs; first those with another outcome. */
function mates(dialogue) {
  const isAlike = (other) => outcome().values[other.position] === outcome().values[dialogue.position];
  const others = runsOf(dialogue.task).filter((other) => (versions.size > 1 ? other.side !== dialogue.side : other !== dialogue));
  return others.sort((one, other) => isAlike(one) - isAlike(other));
}

/** A sentence for each part of the address that this page does not know. */
function unknown() {
  const lacking = content.isWhole ? "There is no" : "This sample does not hold the";
  const faults = {
    text: () => false,
    of: (value) => outcome().name !== value && `There is no outcome “${value}”.`,
    task: (value) => !runsOf(value).length && `${lacking} task “${value}”.`,
    open: (value) => !at("open") && `${lacking} dialogue “${value}”.`,
    beside: (value) => value !== ALONE && !at("beside") && `${lacking} dialogue “${value}”.`,
  };
  const ofFilter = (key, value) => !members(key, value) && `There is no filter “${key}=${value}”, so the list is not narrowed by it.`;
  return [...state].map(([key, value]) => (Object.hasOwn(faults, key) ? faults[key](value) : ofFilter(key, value))).filter(Boolean);
}

/** Changes the view; a key without a value is removed. Back undoes it, unless it only `amends` the last change. */
function go(changes, { amends = false } = {}) {
  for (const [key, value] of Object.entries(changes)) value ? state.set(key, value) : state.delete(key);
  try {
    history[amends ? "replaceState" : "pushState"](null, "", `#${state}`);
  } catch {
    // MLflow's frame has no address of its own.
  }
}
