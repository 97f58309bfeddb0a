// The evening at the table: sends each move, and plays back the frames that the server answers with.

import { clearAdvice, showHint } from "./advice.js";
import { get, post } from "./api.js";
import { playingCard, sentence } from "./cards.js";
import { ask } from "./decision.js";
import { $, button, el, fill, notify, styled } from "./dom.js";
import { setUpHands } from "./hands.js";
import { setUpLobby } from "./lobby.js";
import { showReplay } from "./replay.js";
import { addToLog, bestHands, drawLog, drawScene, winners } from "./table.js";

const FRAME_MS = 550;
const FOLDED_FRAME_MS = 220;

let state; // The server's last answer.
let skip = () => {};

function show(next) {
  state = next;
  clearAdvice();
  const { table } = state;
  document.body.dataset.mode = !table ? "empty" : table.decision ? "deciding" : "over";
  if (!table) {
    fill($("#stage"), el("div.felt", {}, el("span.print", {}, "Sevens")));
    fill($("#panel"), el("div.buttons", {}, button("Take a seat", "Enter", () => $("#lobby").showModal(), ".primary")));
    return fill($("#status"));
  }
  fill($("#status"), `Hand ${table.hand}`, el("b", { title: "Your winnings at this table" }, table.net));
  drawLog(table.log);
  if (table.decision) return ask(table.scene, table.decision, (actions) => send("move", { actions }), (chosen) => showHint(state.turn, chosen));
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

/** Show what happened a frame at a time, and then the new state. */
async function playBack(next, isNewHand) {
  let skipped = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const [heard, best] = [el("p.prompt"), el("div.summary")];
  document.body.dataset.mode = "busy";
  fill($("#panel"), best, heard, el("div.buttons", {}, button("Skip", "Escape", () => skip())));
  clearAdvice();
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
  if (document.body.dataset.mode === "busy") return;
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
  document.activeElement.blur(); // Or Enter would press the button that opened the lobby.
  playBack(next, true);
}

function openReplay(id) {
  showReplay(id, refresh).catch((error) => notify(error.message));
}

/** A key presses the button that carries it. Enter on any other control keeps its usual meaning. */
function pressKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || $("dialog[open]")) return;
  if (key !== "Escape" && target.matches("select, [type=range]")) return;
  if (key === "Enter" && target.matches("button:not(.card), a")) return;
  const wanted = key.length === 1 ? key.toLowerCase() : key;
  const control = [...document.querySelectorAll("main [data-key]")].find((each) => each.dataset.key === wanted);
  if (!control || control.disabled) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) control.click();
}

function drawLegend() {
  const entries = [
    [playingCard({ card: "8h", wild: true }), "A wild card: it plays as whatever card is best."],
    [playingCard({ card: "2s", combines: true }), "It can make a wild together with other cards of the hand."],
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
  document.onkeydown = pressKey;
  $("#stage").onclick = $("nav").onclick = () => skip();
  $("#show-lobby").onclick = () => $("#lobby").showModal();
  $("#show-help").onclick = () => $("#help").showModal();
  for (const close of document.querySelectorAll("dialog .close")) close.onclick = () => close.closest("dialog").close();
  show(first);
  if (!first.table) $("#lobby").showModal();
}

start().catch((error) => notify(error.message));
