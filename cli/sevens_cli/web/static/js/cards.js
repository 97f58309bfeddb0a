// Cards, large and small. The server says which are wild.

import { el, styled } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const SUITS = { c: "clubs", d: "diamonds", h: "hearts", s: "spades" };
const RANKS = { T: "10", J: "jack", Q: "queen", K: "king", A: "ace" };

const rankLabel = (rank) => (rank === "T" ? "10" : rank);
const spoken = ({ card, wild }) => `${RANKS[card[0]] ?? card[0]} of ${SUITS[card[1]]}${wild ? ", wild" : ""}`;

function suit(letter, role) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS(SVG, tag));
  use.setAttribute("href", `#suit-${letter}`);
  svg.classList.add(role);
  svg.append(use);
  return svg;
}

/** A playing card, or its back if `face` is null. */
export function playingCard(face, tag = "div") {
  if (!face) return el("div.card.back", { ariaHidden: "true" });
  const [rank, letter] = face.card;
  const node = el(
    `${tag}.card.${SUITS[letter]}`,
    { ariaLabel: spoken(face), role: tag === "div" ? "img" : null },
    styled(el("span.rank", {}, rankLabel(rank)), { ten: rank === "T" }),
    suit(letter, "corner"),
    suit(letter, "pip"),
    face.wild && el("span.mark.star", {}, "★"),
    face.combines && !face.wild && el("span.mark.plus", {}, "+"),
    face.received && el("span.tag", {}, "new"),
  );
  node.dataset.card = face.card;
  return styled(node, { wild: face.wild });
}

/** A card within a line of text. */
export function inlineCard(face) {
  const [rank, letter] = face.card;
  const properties = { role: "img", ariaLabel: spoken(face) };
  const node = el(`span.inline-card.${SUITS[letter]}`, properties, rankLabel(rank), suit(letter, "corner"));
  return styled(node, { wild: face.wild });
}

/** The five places of a hand, with the rank that each wild plays as. */
export function plays(places) {
  const place = ({ cards, as }) =>
    el("span.place", {}, el("span", {}, cards.map(inlineCard)), as && el("small", {}, `as ${rankLabel(as)}`));
  return el("div.plays", {}, places.map(place));
}

/** Ranks such as 6-4-3-2-A stay on one line. */
const unbroken = (text) => text.split(/((?:[\dJQKA]+-)+[\dJQKA]+)/).map((piece, place) => (place % 2 ? el("span.ranks", {}, piece) : piece));

/** A sentence from the server: text, cards and seats. */
export function sentence(parts) {
  return parts.map((part) => (part.card ? inlineCard(part) : part.name ? el("b", {}, part.name) : unbroken(part)));
}
