// A finished hand, stepped through in both directions.

import { showReview } from "./advice.js";
import { get } from "./api.js";
import { $, button, el, fill, notify } from "./dom.js";
import { setHelp } from "./help.js";
import { bestHands, drawLog, drawScene, winners } from "./table.js";

/** Show the hand with this id from one seat. `leave` returns to the table. */
export async function showReplay(id, leave, { allOpen = false, start = 0, ...chosen } = {}) {
  const hand = await get(`hands/${id}`, { ...chosen, all_open: allOpen });
  const [seat, last] = [hand.seat, hand.frames.length - 1];
  setHelp(() => hand.help);
  let at;

  const reopen = (changes) => showReplay(id, leave, { seat, allOpen, start: at, ...changes }).catch((error) => notify(error.message));
  const summary = el("div.summary");
  const slider = el("input", { type: "range", min: 0, max: last, ariaLabel: "Step", oninput: () => go(slider.valueAsNumber) });
  const step = (label, key, ariaLabel, to) => Object.assign(button(label, key, () => go(to())), { ariaLabel });
  const back = [step("«", "Home", "First step", () => 0), step("‹", "ArrowLeft", "Step back", () => at - 1)];
  const forward = [step("›", "ArrowRight", "Step forward", () => at + 1), step("»", "End", "Last step", () => last)];
  const seats = hand.names.map((name, value) => el("option", { value, selected: value === seat }, name));

  function go(frame) {
    slider.value = at = Math.max(0, Math.min(last, frame));
    const { scene } = hand.frames[at];
    drawScene(scene);
    drawLog(hand.frames.slice(0, at + 1).flatMap(({ said }) => said));
    fill(summary, at === last ? winners(scene) : bestHands(scene));
    fill($("#status"), el("span.wide", {}, `Replay of hand ${id.split("/")[1]}`), el("b", {}, `Step ${at + 1} of ${last + 1}`));
    for (const control of back) control.disabled = at === 0;
    for (const control of forward) control.disabled = at === last;
  }

  document.body.dataset.mode = "replay";
  fill(
    $("#panel"),
    el("div.stepper", {}, back, slider, forward),
    summary,
    el(
      "div.buttons",
      {},
      el("label", {}, "Seat ", el("select", { onchange: ({ target }) => reopen({ seat: Number(target.value) }) }, seats)),
      el("label", {}, el("input", { type: "checkbox", checked: allOpen, onchange: () => reopen({ allOpen: !allOpen }) }), " All cards"),
      button("Back to the table", "Escape", leave, ".primary"),
    ),
  );
  go(start);
  scrollTo(0, 0);
  showReview(id, seat, hand.decisions, leave, (frame) => {
    go(frame);
    $("#stage").scrollIntoView({ block: "nearest" });
  });
}
