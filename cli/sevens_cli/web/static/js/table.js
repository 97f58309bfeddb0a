// Draws a scene: the felt, the seats around it, and the notes beside it.

import { inlineCard, playingCard, plays, sentence } from "./cards.js";
import { $, el, fill, styled } from "./dom.js";

// For each number of opponents, where they sit, clockwise from the viewer's left. table.css places them.
const CHAIRS = [
  [],
  ["top"],
  ["left-2", "right-2"],
  ["left-2", "top", "right-2"],
  ["left-1", "left-3", "right-3", "right-1"],
  ["left-1", "left-2", "top", "right-2", "right-1"],
  ["left-1", "left-2", "left-3", "right-3", "right-2", "right-1"],
  ["left-1", "left-2", "left-3", "top", "right-3", "right-2", "right-1"],
];

let drawnCards = new Set(); // So that only a card that has just arrived is animated.

/** Returns the viewer's cards, which are buttons if `choosing`. `target` is the seat that will get them. */
export function drawScene(scene, { choosing = false, target = null } = {}) {
  const size = scene.seats.length;
  const [before, chairs] = [drawnCards, ["own", ...CHAIRS[size - 1]]];
  drawnCards = new Set();
  const seats = scene.seats.map((seat, index) => {
    const chair = chairs[(index - scene.you + size) % size];
    const cards = seat.cards.map((face, place) => {
      const key = `${index} ${face ? `${face.card} ${face.up}` : place}`;
      drawnCards.add(key);
      const down = face && !face.up && seat.cards.some((other) => other?.up);
      const card = playingCard(face, choosing && chair === "own" ? "button" : "div");
      return styled(card, { down, arriving: !before.has(key) });
    });
    return styled(seatNode(seat, index, cards), { [chair]: true, target: index === target });
  });
  $("#stage").dataset.size = size;
  fill($("#stage"), el("div.felt", {}, el("span.print", {}, scene.title)), centre(scene), seats);
  drawHolding(scene);
  drawShowdown(scene.result);
  return [...seats[scene.you].querySelectorAll(".card")];
}

function seatNode(seat, index, cards) {
  const won = seat.net?.startsWith("+") && /[1-9]/.test(seat.net);
  const [, stem, number] = seat.name.match(/^(.+?)( \d)?$/s); // If a name is cut, its number stays.
  const plate = el(
    "div.plate",
    {},
    styled(el("span.avatar", { ariaHidden: "true" }, [...seat.name][0].toUpperCase()), { "--hue": 40 + index * 47 }),
    el("span.name", { title: seat.name }, el("span", {}, stem), number),
    el("span.stack", { title: "Stack" }, seat.stack),
    seat.dealer && el("span.dealer", { title: "Dealer" }, "D"),
  );
  const notes = el(
    "div.notes",
    {},
    seat.status && el("span.status", {}, seat.status),
    seat.net && el("span.net", {}, seat.net),
    seat.bet && el("span.bet", {}, el("i.chip"), seat.bet),
  );
  const node = el("div.seat", { role: "group", ariaLabel: seat.name }, el("div.hand", {}, cards), plate, notes);
  return styled(node, { acting: seat.acting, folded: seat.folded, won });
}

function centre(scene) {
  const height = Math.ceil(Math.sqrt(Number(scene.pot.replace(/\D/g, ""))));
  const piles = [0, 1, 2].map((pile) => {
    const length = Math.min(8, Math.ceil((height - pile) / 3));
    return el("span.pile", {}, Array.from({ length }, () => el("i")));
  });
  return el(
    "div.centre",
    {},
    scene.shared && el("div.shared", { title: "The shared card" }, playingCard(scene.shared)),
    el("div.pot", {}, el("div.piles", { ariaHidden: "true" }, piles), el("p", {}, el("small", {}, "Pot "), scene.pot)),
    el("p.step", {}, scene.stage),
  );
}

/** The viewer's best high and low, in a line. */
export function bestHands(scene) {
  return el("p.best", {}, scene.best.map(({ side, hand }) => el("span", {}, el("small", {}, side), " ", hand)));
}

function drawHolding({ best, combinations, passes, seats, you }) {
  const made = best.filter((hand) => hand.plays.length);
  const combination = (cards) => el("span.unit", {}, cards.map(inlineCard));
  const pass = ({ sent, to, received, from }) =>
    el(
      "li",
      {},
      el("p", {}, "Sent ", sent.map(inlineCard), ` to ${to}`),
      el("p", {}, "Got ", received.map(inlineCard), ` from ${from}`),
    );
  fill(
    $("#holding"),
    made.length > 0 && el("h2", {}, `Best hands: ${seats[you].name}`),
    made.map((hand) => el("div.made", {}, el("p", {}, el("small", {}, hand.side), " ", hand.hand), plays(hand.plays))),
    combinations.length > 0 && el("p.units", {}, el("small", {}, "Wild together "), combinations.map(combination)),
    passes.length > 0 && [el("h2", {}, "Passes"), el("ol.passes", {}, passes.map(pass))],
  );
}

function drawShowdown(result) {
  const player = ({ name, hand, won, busted, plays: places }) =>
    styled(
      el(
        "li",
        {},
        el("p", {}, el("b", {}, name), ": ", sentence([hand]), won && el("span.prize", {}, `wins ${won}`), busted && el("em", {}, " busts")),
        plays(places),
      ),
      { winner: won },
    );
  const half = ({ side, players }) => [
    el("h3", {}, players.length > 1 ? `${side}, best first` : side),
    players.length ? el("ol.contest", {}, players.map(player)) : el("p.quiet", {}, "No hand was shown for it."),
  ];
  const told = (sentences) => el("ul.why", {}, sentences.map((parts) => el("li", {}, sentence(parts))));
  const pot = ({ title, halves, why }) => [el("h2", {}, title), told(why), halves.map(half)];
  const notes = result?.notes.length > 0 && [el("h2", {}, "Outside the pot"), told(result.notes)];
  fill($("#showdown"), result?.pots.map(pot), notes);
}

/** Who won each pot, in a line each, and what came back. */
export function winners({ result }) {
  const pots = result.pots.map(({ title, outcome }) => el("li", {}, el("span.pot-title", {}, title), " ", sentence(outcome)));
  return el("ul.winners", {}, pots, result.notes.map((parts) => el("li", {}, sentence(parts))));
}

export function drawLog(sentences) {
  fill($("#log"));
  addToLog(sentences);
}

export function addToLog(sentences) {
  $("#log").append(...sentences.map((parts) => el("li", {}, sentence(parts))));
  showNewest();
}

function showNewest() {
  $("#log").scrollTop = $("#log").scrollHeight;
}

// The log has whatever room the notes above it leave, and they change after it is written.
new ResizeObserver(showNewest).observe($("#log"));
