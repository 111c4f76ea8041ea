// What each key and button does, and the start.

// Keys that were pressed while an answer was on its way. They are meant for that answer.
const keysAhead = [];

function change(action) {
  turn += 1;
  const { id, alias, version, mark } = answer;
  const criteria = question.rubric.criteria.map((each) => each.id);
  save({ question: question.name, id, alias, version, state: mark.state, criteria, ...action });
  drawAll();
}

// The page shows the change at once. The server works out the mark.
function giveMark(action, met = answer.mark.met, standing = "marked") {
  answer.mark.met = met;
  question.answers[answer.id] = standing;
  change(action);
}

function tick(criterion) {
  const unmet = Object.fromEntries(question.rubric.criteria.map(({ id }) => [id, false]));
  const judged = Object.values(answer.mark.met);
  if (!criterion) return judged.length && !judged.includes(true) ? clear() : giveMark({ do: "none" }, unmet);
  const met = { ...unmet, ...answer.mark.met, [criterion]: !answer.mark.met[criterion] };
  const action = { do: "tick", criterion, on: met[criterion] };
  return Object.values(met).includes(true) ? giveMark(action, met) : giveMark(action, {}, "unmarked");
}

function clear() {
  giveMark({ do: "clear" }, {}, "unmarked");
}

function digit(key) {
  const { criteria } = question.rubric;
  if (!criteria.length) overrule(key);
  else if (key <= criteria.length) tick(criteria[key - 1]?.id ?? "");
}

function next() {
  const id = nextToMark(question, answer.id);
  if (id) return show(question.name, id);
  const names = overview.questions.map((each) => each.name);
  const place = names.indexOf(question.name);
  const other = [...names.slice(place + 1), ...names.slice(0, place)].find((name) => question.left[name]);
  if (other) return show(other);
  if (needsMark(question.answers[answer.id])) return notify("This is the last answer that needs a mark.");
  return notify("Every answer has its mark. Press A to see whether anything needs attention.");
}

function otherQuestion(step) {
  const names = [...$("questions").options].map((each) => each.value);
  show(names.at((names.indexOf(question.name) + step) % names.length));
}

const COMMANDS = {
  next,
  clear,
  editRubric,
  addCriterion,
  previous: () => show(question.name, neighbour(-1)),
  following: () => show(question.name, neighbour(1)),
  back: () => visited.slice(-1).forEach((last) => show(last.question, visited.pop().id, false)),
  previousQuestion: () => otherQuestion(-1),
  nextQuestion: () => otherQuestion(1),
  choose: () => $("questions").focus(),
  comment: () => $("comment").focus(),
  reuse: () => $("search").focus(),
  overrule: () => overrule(),
  keep: () => answer.mark.given !== null && giveMark({ do: "keep" }),
  flag: () => change({ do: "flag", on: (answer.mark.flag = !answer.mark.flag) }),
  prompt: () => ($("asked").open = !$("asked").open),
  useSource: () => fillRows(opened.source),
  attention: () => listWhenFetched("Needs attention", attentionList()),
  whole: () => listWhenFetched(`The notebook of ${answer.alias}`, wholeNotebook()),
  help: () => list("Keys", $("keys").content.cloneNode(true)),
  dismiss: () => dismissNotices($("notices").children),
  close: () => document.querySelector("dialog[open]").close(),
};
const KEYS = {
  enter: "next", arrowleft: "previous", arrowright: "following", b: "back",
  "[": "previousQuestion", "]": "nextQuestion", q: "choose", c: "comment", r: "reuse",
  o: "overrule", k: "keep", f: "flag", x: "clear", e: "editRubric", a: "attention", w: "whole",
  p: "prompt", "?": "help", escape: "dismiss",
};

const isField = (element) => element.matches("textarea, input:not([type=checkbox])");

// It says whether the key meant anything.
function press(key) {
  const command = COMMANDS[KEYS[key.toLowerCase()]];
  if (command) command();
  else if (/^\d$/.test(key)) digit(key);
  else return false;
  return true;
}

function replayKeys() {
  while (keysAhead.length && !loading) {
    const [key, field] = [keysAhead.shift(), document.activeElement];
    if (!isField(field)) press(key);
    else if (key.length === 1) document.execCommand("insertText", false, key);
    else if (key === "Enter" && field.form) field.form.requestSubmit();
    else if (key === "Escape") field.blur();
  }
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const held = event.ctrlKey || event.metaKey;
  if (document.querySelector("dialog[open]") || event.isComposing || !answer) return;
  if (isField(target) || target === $("questions")) {
    const movesOn = key === "Enter" && held;
    if (key === "Escape" || movesOn || (key === "Enter" && !isField(target))) target.blur();
    if (movesOn) next();
    return;
  }
  // Some keyboards need AltGr for a bracket.
  if ((held || event.altKey) && !"[]".includes(key)) return;
  if (event.metaKey || key === "Tab" || (key === "Enter" && target.matches("button, a, summary"))) return;
  if (event.repeat && !key.startsWith("Arrow")) return;
  if (loading) event.repeat || keysAhead.push(key);
  if (loading || press(key)) event.preventDefault();
});

// A click leaves the focus off the buttons, so that Enter still moves on.
addEventListener("click", (event) => {
  const control = event.target.closest("button, summary, [type=checkbox]");
  if (event.detail && !control?.closest("dialog")) control?.blur();
  if (answer) COMMANDS[control?.dataset.do]?.();
});
// A closed dialog would keep the focus, or hand it to a button that Enter would press again.
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.onclose = () => document.activeElement.matches("dialog:not([open]) *") && document.activeElement.blur();
}
$("answer").onclick = (event) => event.target.closest("a")?.setAttribute("target", "_blank");
$("questions").onpointerdown = () => ($("questions").clicked = true);
$("questions").onchange = ({ target }) => {
  if (target.clicked) target.blur();
  target.clicked = false;
  show(target.value);
};

async function start() {
  await sendAll();
  overview = await request("overview");
  document.title = `Marking: ${overview.title}`;
  say("title", overview.title);
  const groups = { "Marked by you": true, "Marked automatically": false };
  for (const [label, written] of Object.entries(groups)) {
    const listed = overview.questions.filter((each) => each.written === written);
    const options = listed.map(({ name, title }) => new Option(title, name));
    if (listed.length) $("questions").append(make("optgroup", { label }, ...options));
  }
  const names = [...$("questions").options].map((each) => each.value);
  const asked = new URLSearchParams(location.hash.slice(1));
  const name = [asked.get("question"), ...names.filter((each) => overview.left[each]), names[0]].find((each) =>
    names.includes(each),
  );
  await show(name, asked.get("id"));
  setInterval(() => answer && !loading && !document.hidden && refresh(), REFRESH_MS);
  attentionList().catch(() => $("attention-count").replaceChildren("?"));
}

start().catch((error) => showFailure(error.message));
