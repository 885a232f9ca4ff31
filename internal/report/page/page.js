"use strict";
// Lists the chats a page at a time. Text reaches the page only as text nodes.
// What is listed follows from the address alone, so links, Reload, Back and Forward all agree.
const { texts, groups, meanings, wrong } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const form = byId("filters");
const pageSize = 10;
const longText = 900;

const wentWrong = (chat) => chat.outcome === "fail" || chat.outcome === "error";
const reasonsOf = (chat) => (chat.outcome === "error" ? ["error"] : chat.reasons ?? []);
const views = {
  failed: { label: "failures", fits: wentWrong },
  passed: { label: "passes", fits: (chat) => chat.outcome === "pass" },
  gated: { label: "gate changes", fits: (chat) => chat.gated },
  broke: { label: "broke", fits: (chat) => chat.before === "pass" && chat.outcome === "fail" },
  fixed: { label: "fixed", fits: (chat) => chat.before === "fail" && chat.outcome === "pass" },
  all: { label: "all chats", fits: () => true },
};
const defaultView = wrong > 0 ? "failed" : "all";

// The address

function readAddress() {
  const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!Object.hasOwn(views, state.show)) state.show = defaultView;
  return state;
}

function addressOf(state) {
  return "#" + new URLSearchParams(Object.entries(state).filter(([, value]) => value));
}

const listsChats = () => location.hash.includes("=");

// Drawing

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  for (const child of children.flat()) node.append(child);
  return node;
}

function link(text, state) {
  const anchor = element("a", "", text);
  anchor.href = addressOf(state);
  return anchor;
}

function decode(passage) {
  const [kind, title, place, ...parts] = passage.map((at) => texts[at]);
  return { kind, title, place, parts };
}

const wholeText = (passage) => decode(passage).parts.join("");

function drawPassage(passage) {
  const { kind, title, place, parts } = decode(passage);
  const body = element("div", "text", parts.map((part, i) => (i % 2 ? element("mark", "", part) : part)));
  if (!body.textContent) body.append(element("span", "quiet", "none"));
  if (kind === "result") return element("details", "passage returned", element("summary", "title", title), body);
  return element("div", `passage ${kind}`, element("p", "title", place ? `${title}, ${place}` : title), body);
}

// drawTurns sets each draft beside the reply that the gate made of it.
function drawTurns(turns) {
  const drawn = [];
  for (const node of turns.map(drawPassage)) {
    const followsDraft = node.matches(".reply") && drawn.at(-1)?.matches(".draft");
    drawn.push(followsDraft ? element("div", "pair", drawn.pop(), node) : node);
  }
  return drawn;
}

function drawChat(group, chat, ownOpening, state) {
  const badges = [element("span", `badge ${chat.outcome}`, chat.outcome)];
  if (chat.before && chat.before !== chat.outcome) badges.unshift(element("span", "badge", `was ${chat.before}`));
  return element("div", `chat ${chat.outcome}${chat.id === state.chat ? " linked" : ""}`,
    element("div", "verdict",
      element("h4", "", element("span", "condition", chat.condition), badges),
      element("p", "quiet", meanings[chat.condition]),
      chat.why.map((at) => element("p", "why", texts[at]))),
    element("div", "slots", chat.slots.map(drawPassage)),
    element("div", "turns", drawTurns(ownOpening ? [chat.opening, ...chat.turns] : chat.turns)),
    element("p", "id", link(chat.id, { cell: group.cell, chat: chat.id, repeat: group.repeat })));
}

function drawGroup(group, state) {
  // Where search results stand in the customer's message, each condition has its own.
  const ownOpenings = new Set(group.chats.map((chat) => wholeText(chat.opening))).size > 1;
  const isLong = (turn) => decode(turn).kind !== "result" && wholeText(turn).length > longText;
  const needsRoom = ownOpenings || group.chats.some((chat) => chat.gated || chat.turns.some(isLong));
  const repeat = group.repeat > 0 ? `, repeat ${group.repeat}` : "";
  return element("article", "panel group",
    element("h3", "", `${group.family} at ${group.company} `, element("span", "quiet", group.cell + repeat)),
    ownOpenings ? [] : drawPassage(group.chats[0].opening),
    element("div", needsRoom ? "chats roomy" : "chats",
      group.chats.map((chat) => drawChat(group, chat, ownOpenings, state))));
}

// Choosing

function mentions(chat, sought) {
  const passages = [chat.opening, ...chat.slots, ...chat.turns];
  return [chat.id, ...passages.map(wholeText)].some((text) => text.toLowerCase().includes(sought));
}

function choose(state) {
  const fits = (name, value) => !state[name] || state[name] === value;
  if (state.chat) {
    return groups.filter((group) => fits("cell", group.cell) && group.repeat === Number(state.repeat ?? 0) &&
      group.chats.some((chat) => chat.id === state.chat));
  }
  const sought = (state.text ?? "").trim().toLowerCase();
  const chatFits = (chat) => views[state.show].fits(chat) && fits("condition", chat.condition) &&
    (!state.reason || reasonsOf(chat).includes(state.reason)) && (!sought || mentions(chat, sought));
  return groups.filter((group) => fits("cell", group.cell) && fits("family", group.family) &&
    fits("company", group.company) && group.chats.some(chatFits));
}

function fillForm(state) {
  for (const control of form.elements) {
    const value = state[control.name] ?? "";
    // An address from another report may name what this one lacks. The form still has to show it.
    const isOffered = !control.options || [...control.options].some((option) => option.value === value);
    if (!isOffered) control.append(new Option(value, value));
    if (control.value !== value) control.value = value;
  }
}

function describe(state, first, shown, chosen) {
  if (shown.length === 0) {
    const lack = state.chat ? "This page does not hold the chat of that link." : "No chat here fits these filters.";
    return [byId("bounded") ? `${lack} It may be among those left out.` : lack];
  }
  if (state.chat) return ["The group of one linked chat. ", link("Show the whole list", { show: defaultView })];
  return [`Groups ${first + 1} to ${first + shown.length} of ${chosen.length}`];
}

let currentPage = 1;

function render() {
  const state = readAddress();
  const chosen = choose(state);
  const lastPage = Math.max(1, Math.ceil(chosen.length / pageSize));
  currentPage = Math.min(Math.max(1, parseInt(state.page, 10) || 1), lastPage);
  const first = (currentPage - 1) * pageSize;
  const shown = chosen.slice(first, first + pageSize);

  fillForm(state);
  byId("groups").replaceChildren(...shown.map((group) => drawGroup(group, state)));
  byId("status").replaceChildren(...describe(state, first, shown, chosen));
  byId("previous").disabled = currentPage === 1;
  byId("next").disabled = currentPage === lastPage;
  byId("pages").hidden = lastPage === 1;

  const printed = shown.flatMap((group) => group.chats).filter(wentWrong).length;
  byId("printed").textContent = wrong === 0 ? "No chat failed or ended in error." :
    `This printout shows ${printed} of the ${wrong} chats that failed or ended in error, ` +
    `and leaves out ${wrong - printed}.`;
}

function goToList() {
  byId("chats").scrollIntoView();
  byId("status").focus({ preventScroll: true });
}

// Setting up

function offer(name, values, label = (value) => value) {
  const options = [...new Set(values)].map((value) => new Option(label(value), value));
  form.elements[name].append(new Option("all", ""), ...options);
}

function offerFilters() {
  const chats = groups.flatMap((group) => group.chats);
  for (const [name, view] of Object.entries(views)) {
    if (name === defaultView || chats.some(view.fits)) form.elements.show.append(new Option(view.label, name));
  }
  offer("cell", groups.map((group) => group.cell));
  offer("family", groups.map((group) => group.family).sort());
  offer("company", groups.map((group) => group.company).sort());
  offer("condition", chats.map((chat) => chat.condition));
  offer("reason", chats.flatMap(reasonsOf), (name) => (meanings[name] ? `${name}: ${meanings[name]}` : name));
}

// linkSquares is done here, since the addresses would be most of a large page.
function linkSquares() {
  for (const table of document.querySelectorAll("table.grid")) {
    const { cell, by } = table.dataset;
    for (const anchor of table.querySelectorAll("a")) {
      const square = anchor.parentElement;
      const name = square.parentElement.cells[0].textContent;
      const condition = table.rows[0].cells[square.cellIndex].textContent;
      const show = square.matches(".shade0, .unscored") ? "all" : "failed";
      anchor.href = addressOf({ show, cell, [by]: name, condition });
    }
  }
}

let lastEdited = null;

form.addEventListener("input", (event) => {
  const address = addressOf(Object.fromEntries(new FormData(form)));
  // A word typed letter by letter is one step back, not many.
  const stillTyping = event.target === form.elements.text && lastEdited === event.target;
  history[stillTyping ? "replaceState" : "pushState"](null, "", address);
  lastEdited = event.target;
  render();
});
form.addEventListener("submit", (event) => event.preventDefault());

function turnPage(step) {
  const { show, ...others } = readAddress();
  location.hash = addressOf({ show, ...(listsChats() ? others : {}), page: currentPage + step });
}
byId("previous").addEventListener("click", () => turnPage(-1));
byId("next").addEventListener("click", () => turnPage(1));

// A jump to a section keeps the filters, and a link to the list that is already shown still goes there.
document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href]");
  if (anchor?.closest("#sections")) {
    event.preventDefault();
    byId(anchor.hash.slice(1)).scrollIntoView();
  } else if (anchor?.hash === location.hash) {
    goToList();
  }
});

function follow() {
  lastEdited = null;
  render();
  if (listsChats()) goToList();
}
window.addEventListener("hashchange", follow);
// After Back or Reload, a browser may put old values into the form once the script has run.
window.addEventListener("pageshow", () => setTimeout(() => fillForm(readAddress())));

offerFilters();
linkSquares();
follow();
