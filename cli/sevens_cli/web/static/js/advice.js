// The hint for a decision, and the review of a finished hand. The server does all the valuing.

import { get, post } from "./api.js";
import { inlineCard } from "./cards.js";
import { $, button, el, fill, notify } from "./dom.js";

let asked = 0; // So that an answer which comes late is dropped.

const named = ({ cards, label }) => [label, cards.map((card) => inlineCard({ card }))];
const waiting = () => el("p.quiet", {}, "Thinking… The first answer at a table can take ten seconds or more.");

export function clearAdvice() {
  asked += 1;
  fill($("#advice"));
  fill($("#review"));
}

/** `ordered` are the cards of an order that are already picked. `refresh` brings a stale tab up to date. */
export async function showHint(turn, ordered, refresh) {
  const number = ++asked;
  const close = Object.assign(button("×", "Escape", clearAdvice, ".dismiss"), { ariaLabel: "Close the hint" });
  const show = (...parts) => number === asked && fill($("#advice"), close, el("h2", {}, "Hint, best first"), parts);
  const row = (choice) =>
    el("tr", {}, el("th", {}, named(choice)), el("td", {}, choice.probability), el("td", {}, choice.tokens, el("small", {}, choice.interval)));
  show(waiting());
  $("aside").scrollTop = 0;
  try {
    const { headings, choices, assumes } = await post("hint", { turn, actions: ordered });
    const head = el("thead", {}, el("tr", {}, headings.map((text) => el("th", {}, text))));
    show(el("table.values", {}, head, el("tbody", {}, choices.map(row))), el("p.guide", {}, assumes));
  } catch (error) {
    if (!error.isStale) return show(el("p.problem", {}, `No hint: ${error.message}.`));
    if (number !== asked) return;
    await refresh();
    notify(`No hint: ${error.message}`);
  }
}

/** Each of a seat's decisions, with what it cost. They arrive one at a time. `go` shows one of the replay's `steps`. */
export async function showReview(id, seat, steps, go) {
  clearAdvice();
  const [number, list, note] = [asked, el("ol.review"), waiting()];
  fill($("#review"), el("h2", {}, "What each decision cost"), list, note);
  let assumed;
  try {
    for (const [place, step] of steps.entries()) {
      if (number !== asked) return;
      const answer = await get(`hands/${id}/decisions/${place + 1}`, { seat });
      assumed = answer.assumes ?? assumed;
      list.append(el("li", {}, el("button", { title: "Show this step", onclick: () => go(step) }, verdict(answer))));
    }
    fill(note, "Expected tokens lost against the best choice, by what this seat knew then. A small cost may be only noise. ", assumed);
  } catch (error) {
    fill(note, `The review stopped: ${error.message}.`);
  }
}

function verdict({ stage, played, best, cost, refusal }) {
  if (refusal) return [el("small", {}, stage), el("span.quiet", {}, `Not valued: ${refusal}.`)];
  const mark = best ? el("span.cost", {}, `cost ${cost}`) : el("span.prize", {}, "best");
  return [mark, el("small", {}, stage), " ", named(played), best && el("span.quiet", {}, "Best: ", named(best))];
}
