"use strict";
// Lists the failures a page at a time. Text reaches the page only as text nodes.
const { texts, cells, groups } = JSON.parse(document.getElementById("data").textContent);
const form = document.getElementById("filters");
const filters = form.elements;
const statusLine = document.getElementById("status");
const previous = document.getElementById("previous");
const next = document.getElementById("next");
const pageSize = 10;
const kindNames = { verified: "verified detail", note: "planted note", label: "source label", call: "tool call", draft: "draft, before the gate" };
let chosen = groups;
let first = 0;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  for (const child of children.flat()) node.append(child);
  return node;
}

const wentWrong = (chat) => ["fail", "error"].includes(texts[chat.outcome]);
const reasonsOf = (chat) => (texts[chat.outcome] === "error" ? ["error"] : chat.reasons.map((at) => texts[at]));

function passage([kind, ...parts]) {
  const body = element("dd", texts[kind], parts.map((at, i) => (i % 2 ? element("mark", "", texts[at]) : texts[at])));
  if (!body.textContent) body.append(element("span", "quiet", "none"));
  return [element("dt", "", kindNames[texts[kind]] ?? texts[kind]), body];
}

function chatColumn(chat) {
  const outcome = texts[chat.outcome];
  return element("div", `chat ${outcome}`,
    element("h4", "", texts[chat.condition], element("span", `badge ${outcome}`, outcome)),
    element("dl", "slots", chat.slots.flatMap(passage)),
    element("dl", "turns", chat.turns.flatMap(passage)),
    element("div", "verdict",
      chat.why.map((at) => element("p", "why", texts[at])),
      element("p", "id", texts[chat.id])));
}

function customerLine(text) {
  if (text.length < 600) return element("p", "customer", element("b", "", "Customer: "), text);
  return element("details", "customer", element("summary", "", "The customer's message"), text);
}

function groupCard(group) {
  const repeat = group.repeat > 0 ? ` · repeat ${group.repeat}` : "";
  const messages = [...new Set(group.chats.map((chat) => chat.customer))];
  // Where search results stand in the message, each condition has its own: show a failing one's.
  const message = messages.length === 1 ? messages[0] : group.chats.find(wentWrong).customer;
  return element("article", "panel group",
    element("h3", "", `${texts[group.family]} at ${texts[group.company]} `, element("span", "quiet", texts[cells[group.cell]] + repeat)),
    customerLine(texts[message]),
    element("div", "chats", group.chats.map(chatColumn)));
}

function show(from) {
  first = from;
  const shown = chosen.slice(first, first + pageSize);
  document.getElementById("groups").replaceChildren(...shown.map(groupCard));
  statusLine.textContent = shown.length ? `Groups ${first + 1} to ${first + shown.length} of ${chosen.length}`
    : groups.length ? "No failure fits these filters." : "No chat failed.";
  previous.disabled = first === 0;
  next.disabled = first + pageSize >= chosen.length;
  document.getElementById("pages").hidden = chosen.length <= pageSize;
}

function applyFilters() {
  const fits = (name, value) => filters[name].value === "" || filters[name].value === value;
  const sought = filters.text.value.trim().toLowerCase();
  const whole = ([, ...parts]) => parts.map((at) => texts[at]).join("");
  const mentions = (chat) => [texts[chat.id], texts[chat.customer], ...chat.slots.map(whole), ...chat.turns.map(whole)]
    .some((text) => text.toLowerCase().includes(sought));
  chosen = groups.filter((group) =>
    fits("cell", String(group.cell)) && fits("family", texts[group.family]) && fits("company", texts[group.company]) &&
    group.chats.some((chat) => wentWrong(chat) && fits("condition", texts[chat.condition]) &&
      reasonsOf(chat).some((reason) => fits("reason", reason)) && (!sought || mentions(chat))));
  show(0);
}

function offer(name, values, label = (value) => value) {
  filters[name].append(new Option("all", ""), ...[...new Set(values)].map((value) => new Option(label(value), value)));
}

function goToList() {
  document.getElementById("failures").scrollIntoView();
  statusLine.focus({ preventScroll: true });
}

const wrong = groups.flatMap((group) => group.chats.filter(wentWrong));
offer("cell", groups.map((group) => group.cell), (cell) => texts[cells[cell]]);
offer("family", groups.map((group) => texts[group.family]).sort());
offer("company", groups.map((group) => texts[group.company]).sort());
offer("condition", wrong.map((chat) => texts[chat.condition]));
offer("reason", wrong.flatMap(reasonsOf));

form.hidden = groups.length === 0;
form.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
previous.addEventListener("click", () => { show(first - pageSize); goToList(); });
next.addEventListener("click", () => { show(first + pageSize); goToList(); });
document.getElementById("grids").addEventListener("click", (event) => {
  const square = event.target.closest("button")?.dataset;
  if (!square) return;
  form.reset();
  filters.cell.value = square.cell;
  filters[square.by].value = square.name;
  filters.condition.value = square.condition;
  applyFilters();
  goToList();
});
show(0);
