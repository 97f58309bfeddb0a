// The hint for a decision, and the review of a finished hand. The server does all the valuing.

import { get, post } from "./api.js";
import { inlineCard } from "./cards.js";
import { $, el, fill } from "./dom.js";

let asked = 0; // So that an answer which comes late is dropped.

const named = ({ cards, label }) => [label, cards.map((card) => inlineCard({ card }))];
const waiting = () => el("p.quiet", {}, "Thinking… The first answer at a table takes a few seconds.");

export function clearAdvice() {
  asked += 1;
  fill($("#advice"));
  fill($("#review"));
}

/** `chosen` are the cards of a pass or an order that the person has picked so far. */
export async function showHint(turn, chosen) {
  const number = ++asked;
  const show = (...parts) => number === asked && fill($("#advice"), el("h2", {}, "Hint"), parts);
  const row = (choice) =>
    el("tr", {}, el("th", {}, named(choice)), el("td", {}, choice.probability), el("td", {}, choice.tokens, el("small", {}, choice.interval)));
  show(waiting());
  try {
    const { choices, assumes } = await post("hint", { turn, actions: chosen });
    const headings = el("tr", {}, ["Best first", "How often", "Tokens"].map((text) => el("th", {}, text)));
    show(el("table.values", {}, el("thead", {}, headings), el("tbody", {}, choices.map(row))), el("p.guide", {}, assumes));
  } catch (error) {
    show(el("p.problem", {}, `No hint: ${error.message}.`));
  }
  if (number === asked) $("#advice").scrollIntoView({ block: "nearest" });
}

/** Each of a seat's decisions, with what it cost. They arrive one at a time. */
export async function showReview(id, seat, count) {
  clearAdvice();
  const [number, list, note] = [asked, el("ol.review"), waiting()];
  fill($("#review"), el("h2", {}, "What each decision cost"), list, note);
  let assumed;
  try {
    for (let decision = 1; decision <= count && number === asked; decision++) {
      const { stage, played, best, cost, assumes } = await get(`hands/${id}/decisions/${decision}`, { seat });
      assumed = assumes;
      const verdict = best ? el("span.cost", {}, `cost ${cost}`) : el("span.prize", {}, "best");
      const instead = best && el("p.quiet", {}, "Best: ", named(best));
      list.append(el("li", {}, el("p", {}, verdict, el("small", {}, stage), " ", named(played)), instead));
    }
    fill(note, "Expected tokens lost against the best choice, by what this seat knew then. A small cost may be only noise. ", assumed);
  } catch (error) {
    fill(note, `The review stopped: ${error.message}.`);
  }
}
