// The controls for a decision. The server lists the choices, and says how many cards are due.

import { clearAdvice } from "./advice.js";
import { $, button, el, fill, sentenceCase } from "./dom.js";
import { bestHands, drawScene } from "./table.js";

const PLACES = [
  ["fold", "call", "raise"],
  ["low", "high", "both"],
];

/** Draw the scene, and call `play` with the names of the actions that the person chooses, or `hint` with an order's picks so far. */
export function ask(scene, decision, play, hint) {
  const cards = drawScene(scene, { choosing: decision.picks > 0, target: decision.target });
  const controls = decision.picks
    ? cardControls(cards, decision, play, hint)
    : [
        choiceButtons(decision.choices, play),
        button("Hint", "?", () => hint([]), ".hint"),
      ];
  fill(
    $("#panel"),
    bestHands(scene),
    el("h2.prompt", {}, decision.prompt),
    el(decision.picks ? "div.buttons" : "div.buttons.places", {}, controls),
    el("p.guide", {}, decision.guide),
  );
}

/** Each action keeps its place, offered or not, so that Fold never turns up where Check was. */
function choiceButtons(choices, play) {
  const places = PLACES.find((names) => names.includes(choices[0].action));
  return places.map((name) => {
    const choice = choices.find(({ action }) => action === name);
    if (!choice) return el("button", { disabled: true }, sentenceCase(name));
    return button(choice.label, choice.key, () => play([name]), `.choice.${name}`);
  });
}

function cardControls(cards, decision, play, hint) {
  let chosen = [];
  const undo = button("Undo", "Backspace", () => choose(chosen.slice(0, -1)));
  const confirm = button(decision.button, "Enter", () => play(chosen), ".primary");

  function choose(names) {
    chosen = names;
    if (decision.order) clearAdvice(); // It was for one place in the order.
    for (const card of cards) {
      const place = chosen.indexOf(card.dataset.card);
      card.ariaPressed = String(place >= 0);
      card.dataset.place = place < 0 ? "" : decision.order ? place + 1 : "✓";
    }
    undo.disabled = !chosen.length;
    confirm.disabled = chosen.length !== decision.picks;
    fill(confirm, decision.button, confirm.disabled && el("small", {}, ` ${chosen.length} of ${decision.picks}`));
  }

  cards.forEach((card, place) => {
    const name = card.dataset.card;
    card.dataset.key = card.ariaKeyShortcuts = place + 1;
    // One card too many takes the place of the last one chosen.
    card.onclick = () =>
      choose(chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen.slice(0, decision.picks - 1), name]);
  });
  choose([]);
  // An order is advised a card at a time, and a pass as a whole.
  return [undo, confirm, button("Hint", "?", () => hint(decision.order ? chosen.slice(0, decision.picks - 1) : []), ".hint")];
}
