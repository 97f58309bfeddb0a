// The Help dialog: the rules in force, as the server words them, and the marks on the cards.

import { playingCard, sentence } from "./cards.js";
import { $, el, fill, notify, styled } from "./dom.js";

let current;

/** `source()` gives the help for what is now on the screen. */
export function setHelp(source) {
  current = source;
}

export async function showHelp(source = current) {
  try {
    draw(await source());
  } catch (error) {
    return notify(error.message);
  }
  $("#help").showModal();
  $("#help").scrollTop = 0;
}

function draw({ title, sections, wild, combines, passes }) {
  const section = ({ heading, ranked, lines }) => [
    el("h3", {}, heading),
    ranked.length > 0 && el("ol", {}, ranked.map((parts) => el("li", {}, sentence(parts)))),
    lines.map((parts) => el("p", {}, sentence(parts))),
  ];
  const marks = [
    wild && [playingCard({ card: `${wild}h`, wild: true }), "A wild card."],
    combines && [playingCard({ card: "2s", combines: true }), "It is wild together with certain others of the hand. Yours are listed under Wild together."],
    [styled(playingCard({ card: "Kd" }), { down: true }), "Face down: the others cannot see it."],
    passes && [playingCard({ card: "Ac", received: true }), "You received it in the last pass."],
    [el("span.dealer", {}, "D"), "The dealer. The number beside a name is that player's tokens."],
  ];
  fill($("#help-title"), `How to play ${title}`);
  fill($("#rulebook"), sections.map(section));
  fill($("#legend"), marks.filter(Boolean).map(([mark, meaning]) => [el("dt", {}, mark), el("dd", {}, meaning)]));
}
