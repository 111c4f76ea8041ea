// Which answer is on the page, and how it is drawn. HTML from the server has been made inert.

const REFRESH_MS = 4000;
const SETTLE_MS = 250;
const marker = (sessionStorage.marker ??= String(Math.random()));
const STANDINGS = {
  unmarked: "Not marked",
  held: "Held back",
  again: "Needs another look",
  marked: "✓ Marked",
  blank: "Blank",
  automatic: "Marked automatically",
};
let overview = null;
let question = null;
let answer = null;
let loading = false;
// It counts moves and changes, so that a reply from before the last of them is not drawn.
let turn = 0;
const visited = [];
// Answers that were fetched ahead, and the turn in which each answer was last changed.
const ahead = new Map();
const changedAt = new Map();
let refreshTimer = null;

const keyOf = (each) => `${each.question} ${each.id}`;
const needsMark = (standing) => standing === "unmarked" || standing === "held";
const number = (value) => String(Math.round(value * 100) / 100);

// Drawing the same thing again would lose the focus, a selection and the place in a long list.
function draw(id, content, build) {
  const element = $(id);
  const key = JSON.stringify(content);
  if (element.drawn === key) return;
  element.drawn = key;
  if (build) element.replaceChildren(...build());
  else element.innerHTML = content;
}

function say(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
  $(id).hidden = !text;
}

async function fetchAnswer(name, id) {
  return { ...(await request("answer", { question: name, id })), question: name };
}

// Without an id, it goes to the first answer that needs a mark.
async function show(name, id = null, remember = true) {
  if (loading) return;
  saveComment();
  loading = true;
  turn += 1;
  try {
    const asked = name === question?.name ? question : await request("question", { question: name, marker });
    id = id in asked.answers ? id : (nextToMark(asked, null) ?? Object.keys(asked.answers)[0]);
    if (!id) throw new Error("Nobody has a graded answer to this question.");
    const found = ahead.get(keyOf({ question: name, id })) ?? (await fetchAnswer(name, id));
    saveComment();
    if (answer && remember) visited.push(answer);
    if (answer && isUnsaved(answer)) ahead.set(keyOf(answer), answer);
    // The question has been read by the second answer, which then moves to the top.
    if (asked !== question) [bankOrder.length, $("asked").open, $("asked").folded] = [0, true, false];
    else if (!$("asked").folded) [$("asked").open, $("asked").folded] = [false, true];
    [question, answer] = [asked, found];
    history.replaceState(null, "", `${address}#${new URLSearchParams({ question: name, id })}`);
    dismissNotices($("notices").querySelectorAll("p:not(.refused)"));
    $("desk").hidden = false;
    drawAll(true);
    scrollTo(0, 0);
    refresh();
  } catch (error) {
    keysAhead.length = 0;
    if (!unsaved.length) showFailure(error.message);
    if (question) $("questions").value = question.name;
  } finally {
    loading = false;
  }
  replayKeys();
}

// It passes over an answer that another marker has open, unless no other is left.
function nextToMark(asked, from) {
  const ids = Object.keys(asked.answers);
  const place = ids.indexOf(from);
  const onward = [...ids.slice(place + 1), ...ids.slice(0, Math.max(place, 0))];
  const open = onward.filter((id) => needsMark(asked.answers[id]));
  return open.find((id) => !asked.taken.includes(id)) ?? open[0];
}

function neighbour(step) {
  const ids = Object.keys(question.answers);
  return ids.at((ids.indexOf(answer.id) + step) % ids.length);
}

// Catch up with other markers and with formgrader, and fetch the answers that may come next.
async function refresh() {
  const [then, { name }, { id }] = [turn, question, answer];
  try {
    const wanted = new Set([nextToMark(question, id) ?? id, neighbour(1), id]);
    const found = await Promise.all([...wanted].map((each) => fetchAnswer(name, each)));
    if (answer.id !== id) return;
    for (const [key, each] of ahead) if (!isUnsaved(each)) ahead.delete(key);
    for (const each of found) {
      const current = !isUnsaved(each) && (changedAt.get(keyOf(each)) ?? 0) <= then;
      if (each.id !== id && current) ahead.set(keyOf(each), each);
    }
    const asked = await request("question", { question: name, at: id, marker });
    if (then !== turn || unsaved.length || typingTimer || $("overruling").open) return;
    const fresh = found.find((each) => each.id === id);
    if (fresh.version !== answer.version) notify("This was graded again, and has changed.", fresh);
    [question, answer] = [asked, fresh];
    showFailure("");
    drawAll();
  } catch (error) {
    if (!unsaved.length) showFailure(error.message);
  }
}

function wasSaved(action, { mark, notice }) {
  turn += 1;
  changedAt.set(keyOf(action), turn);
  if (notice) notify(notice, action);
  if (isUnsaved(action)) return;
  ahead.delete(keyOf(action));
  countAttention(action, mark);
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(() => answer && refresh(), SETTLE_MS);
  if (question?.name !== action.question) return;
  question.answers[action.id] = mark.standing;
  if (answer.id === action.id) answer.mark = mark;
  drawAll();
}

function wasRefused(action, message) {
  turn += 1;
  ahead.delete(keyOf(action));
  notify(message, action, true);
  if (answer) refresh();
}

function drawAll(moved = false) {
  const { mark } = answer;
  const standings = Object.values(question.answers);
  const left = standings.filter(needsMark).length;
  question.left[question.name] = left;
  overview.questions.forEach(({ name, title }) => {
    const option = [...$("questions").options].find((each) => each.value === name);
    const words = question.left[name] ? `${title} · ${question.left[name]} to mark` : title;
    if (option.text !== words) option.text = words;
  });
  if (moved) $("questions").value = question.name;
  Object.assign($("progress"), { max: standings.length, value: standings.length - left });
  say("count", left ? `${left} of ${standings.length} left` : "All marked");
  const place = Object.keys(question.answers).indexOf(answer.id) + 1;
  say("place", `Answer ${place} of ${standings.length}`);
  say("alias", answer.alias);
  say("standing", isUnsaved(answer) && !$("failure").hidden ? "Not saved yet" : STANDINGS[mark.standing]);
  $("standing").className = mark.standing;
  say("why", mark.why);
  $("taken").hidden = !question.taken.includes(answer.id);
  draw("prompt", question.prompt);
  draw("model", question.model);
  draw("answer", answer.html);
  $("asked").hidden = !question.prompt;
  $("modelled").hidden = !question.model;
  drawMark(mark);
  drawComments(moved);
}

function drawMark(mark) {
  const { criteria, source } = question.rubric;
  const points = number(question.points);
  const extra = mark.extra ? `, and ${number(mark.extra)} of extra credit` : "";
  draw("score", [mark.given, points, extra], () => [
    make("b", {}, mark.given ?? "–"),
    ` of ${points}${extra}`,
  ]);
  $("score").className = isUnsaved(answer) ? "unsaved" : "";
  say("how", howMarked(mark));
  say("rubric-note", source ? "The rubric in source/ has changed. Press E to see it." : aboutSum(criteria));

  const shown = criteria.map(({ id, html, worth }) => ({ id, html, worth }));
  draw("criteria", shown, () => {
    const none = { id: "", html: "None of these", worth: 0 };
    return shown.length ? [...shown.map((each, place) => criterion(each, place + 1)), criterion(none, 0)] : [];
  });
  const judged = Object.values(mark.met);
  for (const box of $("criteria").querySelectorAll("input")) {
    box.checked = box.value ? mark.met[box.value] === true : judged.length > 0 && !judged.includes(true);
    box.parentNode.classList.toggle("unjudged", Boolean(box.value && judged.length) && !(box.value in mark.met));
  }
  $("edit").hidden = !question.written;
  $("edit").firstChild.data = criteria.length ? "Edit the rubric " : "Make a rubric ";
  $("keep").hidden = !["held", "again"].includes(mark.standing);
  $("clear").hidden = !(mark.typed || judged.length);
  $("flag").ariaPressed = mark.flag;
  say("overrule-words", mark.given === null ? "Type a mark" : "Overrule");
}

function criterion({ id, html, worth }, key) {
  return make(
    "label",
    { className: id ? "" : "none" },
    make("kbd", { hidden: key > 9 }, key),
    make("input", { type: "checkbox", value: id, onchange: () => tick(id) }),
    make("span", { innerHTML: html }),
    make("b", {}, number(worth)),
  );
}

function howMarked(mark) {
  if (!mark.typed) return "";
  const automatic = !question.written && mark.auto !== null;
  if (automatic && mark.auto === mark.given && !mark.reason) return "The automatic mark, confirmed.";
  return [
    automatic ? `Overruled. The automatic mark was ${mark.auto}.` : "Typed by hand.",
    question.rubric.criteria.length ? "A tick replaces it." : "",
    mark.reason && `Reason: ${mark.reason}`,
  ].join(" ");
}

function aboutSum(criteria) {
  const [sum, points] = [criteria.reduce((total, each) => total + each.worth, 0), question.points];
  if (!criteria.length || Math.abs(sum - points) < 1e-6) return "";
  const result = sum > points ? `marks stop at ${number(points)}` : `nobody can earn all ${number(points)}`;
  return `The criteria add up to ${number(sum)}, so ${result}.`;
}
