// The evening at the table: sends each move, and plays back the frames that the server answers with.

import { clearAdvice, showHint } from "./advice.js";
import { get, post } from "./api.js";
import { playingCard, sentence } from "./cards.js";
import { ask } from "./decision.js";
import { $, button, el, fill, notify, styled } from "./dom.js";
import { setUpHands } from "./hands.js";
import { setUpLobby } from "./lobby.js";
import { isSettling, setUpPresses, settle } from "./presses.js";
import { showReplay } from "./replay.js";
import { addToLog, bestHands, drawLog, drawScene, winners } from "./table.js";

const FRAME_MS = 550;
const FOLDED_FRAME_MS = 220;

let state; // The server's last answer.
let skip = () => {};

function show(next) {
  state = next;
  clearAdvice();
  settle();
  const { table } = state;
  warnOfLeaving(table);
  document.body.dataset.mode = !table ? "empty" : table.decision ? "deciding" : "over";
  if (!table) {
    fill($("#stage"), el("div.felt", {}, el("span.print", {}, "Sevens")));
    fill($("#panel"), el("div.buttons", {}, button("Take a seat", "Enter", () => $("#lobby").showModal(), ".primary")));
    return fill($("#status"));
  }
  fill($("#status"), `Hand ${table.hand}`, el("b", { title: "Your winnings at this table" }, table.net));
  drawLog(table.log);
  if (table.decision) return ask(table.scene, table.decision, (actions) => send("move", { actions }), (ordered) => showHint(state.turn, ordered, refresh));
  drawScene(table.scene);
  fill(
    $("#panel"),
    winners(table.scene),
    el("h2.prompt", {}, `Your result: ${table.scene.seats[table.scene.you].net}`),
    el(
      "div.buttons",
      {},
      button("Review", "v", () => openReplay(state.last_hand)),
      button("Next hand", "Enter", () => send("deal"), ".primary"),
    ),
  );
}

function warnOfLeaving(table) {
  const lost = table?.decision ? "drops the hand in progress and resets the stacks" : "resets the stacks";
  fill($("#leaving"), table && `A new table ${lost}. Finished hands are kept.`);
}

/** Show what happened a frame at a time, and then the new state. */
async function playBack(next, isNewHand) {
  let skipped = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const [heard, best] = [el("p.prompt"), el("div.summary")];
  document.body.dataset.mode = "busy";
  fill($("#panel"), best, heard, button("Skip", "Escape", () => skip(), ".skip"));
  clearAdvice();
  scrollTo(0, 0);
  if (isNewHand) drawLog([]);
  for (const { said, scene } of next.frames.slice(0, -1)) {
    if (skipped) break;
    drawScene(scene);
    addToLog(said);
    fill(best, bestHands(scene));
    fill(heard, sentence(said[0]));
    skipped = await new Promise((resolve) => {
      skip = () => resolve(true);
      setTimeout(resolve, scene.seats[scene.you].folded ? FOLDED_FRAME_MS : FRAME_MS, false);
    });
  }
  show(next);
}

const refresh = () => get("table").then(show, (error) => notify(error.message));

async function send(path, body) {
  if (document.body.dataset.mode === "busy" || isSettling()) return;
  document.body.dataset.mode = "busy";
  try {
    await playBack(await post(path, { turn: state.turn, ...body }), path === "deal");
  } catch (error) {
    show(state);
    await refresh();
    notify(`Nothing was played: ${error.message}`);
  }
}

async function sit(game, opponents) {
  const next = await post("sit", { turn: state.turn, game, opponents }).catch(async (error) => {
    await refresh();
    throw error;
  });
  $("#lobby").close();
  playBack(next, true);
}

function openReplay(id) {
  showReplay(id, refresh).catch((error) => notify(error.message));
}

function drawLegend() {
  const entries = [
    [playingCard({ card: "8h", wild: true }), "A wild card: it plays as whatever card is best."],
    [playingCard({ card: "2s", combines: true }), "It is wild together with certain others of the hand. Yours are listed under Wild together."],
    [styled(playingCard({ card: "Kd" }), { down: true }), "Face down: the others cannot see it."],
    [playingCard({ card: "Ac", received: true }), "You received it in the last pass."],
  ];
  fill($("#legend"), entries.map(([card, meaning]) => [el("dt", {}, card), el("dd", {}, meaning)]));
}

async function start() {
  const [offer, first] = await Promise.all([get("lobby"), get("table")]);
  setUpLobby(offer, sit);
  setUpHands(offer.max_upload, openReplay);
  drawLegend();
  setUpPresses();
  $("#stage").onclick = $("nav").onclick = () => skip();
  $("#show-lobby").onclick = () => $("#lobby").showModal();
  $("#show-help").onclick = () => $("#help").showModal();
  show(first);
  if (!first.table) $("#lobby").showModal();
}

start().catch((error) => notify(error.message));
