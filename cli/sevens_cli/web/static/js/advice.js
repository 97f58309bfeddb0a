// The hint for a decision, and the review of a finished hand. The server does all the valuing.

import { get, post } from "./api.js";
import { sentence } from "./cards.js";
import { $, button, el, fill, notify, styled } from "./dom.js";

let asked = 0; // So that an answer which comes late is dropped.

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
  const show = (...parts) => number === asked && fill($("#advice"), close, parts);
  const row = ({ choice, tokens, interval }) => el("tr", {}, el("th", {}, sentence(choice)), el("td", {}, tokens), el("td.quiet", {}, interval));
  show(waiting());
  $("aside").scrollTop = 0;
  try {
    const { advice, remarks, choices, assumes } = await post("hint", { turn, actions: ordered });
    const head = el("thead", {}, el("tr", {}, ["Best first", "Tokens", "95% range"].map((text) => el("th", {}, text))));
    show(
      el("h2", {}, el("small", {}, "Hint: "), sentence(advice)),
      el("p", {}, sentence(remarks)),
      el("p.guide", {}, "Tokens are your average result for the whole hand, counting what you have already paid."),
      el("table.values", {}, head, el("tbody", {}, choices.map(row))),
      el("p.guide", {}, assumes),
    );
  } catch (error) {
    if (!error.isStale) return show(el("p.problem", {}, `No hint: ${error.message}.`));
    if (number !== asked) return;
    await refresh();
    notify(`No hint: ${error.message}`);
  }
}

/** A seat's decisions, the costliest first. They arrive one at a time. `go` shows one of the replay's `steps`. */
export async function showReview(id, seat, steps, leave, go) {
  clearAdvice();
  const [number, list, note, rows] = [asked, el("ol.review"), waiting(), []];
  const close = Object.assign(button("×", null, leave, ".dismiss"), { ariaLabel: "Close the review" });
  fill($("#review"), close, el("h2", {}, "Decisions, worst first"), list, note);
  try {
    for (const [place, step] of steps.entries()) {
      if (number !== asked) return;
      const { bets = 0, ...answer } = await get(`hands/${id}/decisions/${place + 1}`, { seat });
      const node = el(`li.${answer.grade ?? "unvalued"}`, {}, el("button", { title: "Show this step", onclick: () => go(step) }, verdict(answer)));
      list.insertBefore(node, list.children[rows.filter((row) => row.bets >= bets).length] ?? null);
      rows.push({ bets, node, assumes: answer.assumes });
      const scale = Math.max(1, ...rows.map((row) => row.bets));
      for (const row of rows) styled(row.node, { "--share": row.bets / scale });
      fill(note, `Valued ${rows.length} of ${steps.length}…`);
    }
    const meaning = "A cost is the tokens lost over the whole hand, on average, against the best choice, by what this seat knew then. A close one may be only noise. ";
    fill(note, rows.length ? [meaning, rows[0].assumes] : "This seat made no decision.");
  } catch (error) {
    fill(note, `The review stopped: ${error.message}.`);
  }
}

function verdict({ stage, played, best, cost, grade, refusal }) {
  if (refusal) return [el("small", {}, stage), el("span.quiet", {}, `Not valued: ${refusal}.`)];
  const isBest = grade === "ideal";
  return [
    el("span.cost", {}, isBest ? "best" : `${grade}: cost ${cost}`),
    el("small", {}, stage),
    el("span.played", {}, sentence(played), !isBest && [el("small", {}, " · the best was "), sentence(best)]),
  ];
}
