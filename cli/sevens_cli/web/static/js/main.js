// The evening at the table: sends each move, and plays back the frames that the server answers with.

import { clearAdvice, showHint } from "./advice.js";
import { get, post } from "./api.js";
import { sentence } from "./cards.js";
import { ask } from "./decision.js";
import { $, button, el, fill, notify } from "./dom.js";
import { setUpHands } from "./hands.js";
import { setHelp, showHelp } from "./help.js";
import { chosenHelp, setUpLobby, showLobby } from "./lobby.js";
import { isSettling, setUpPresses, settle } from "./presses.js";
import { showReplay } from "./replay.js";
import { addToLog, bestHands, drawLog, drawScene, winners } from "./table.js";

const FRAME_MS = 550;
const FOLDED_FRAME_MS = 220;
const REPLY_MS = 20_000;
const RETRY_MS = 2000;

let state; // The server's last answer.
let skip = () => {};

function show(next) {
  state = next;
  clearAdvice();
  settle();
  const { table } = state;
  warnOfLeaving(table);
  setHelp(table ? () => get(`help/${table.game}/${table.scene.seats.length}`) : chosenHelp);
  document.body.dataset.mode = !table ? "empty" : table.decision ? "deciding" : "over";
  if (!table) {
    fill($("#stage"), el("div.felt", {}, el("span.print", {}, "Sevens")));
    fill($("#panel"), el("div.buttons", {}, button("Take a seat", "Enter", showLobby, ".primary")));
    return fill($("#status"));
  }
  fill($("#status"), `Hand ${table.hand}`, el("b", { title: "Your winnings at this table" }, table.net));
  drawLog(table.log);
  if (table.decision) return ask(table.scene, table.decision, (actions) => send("move", { actions }), (ordered) => showHint(state.turn, ordered, refresh));
  drawScene(table.scene);
  fill(
    $("#panel"),
    el("h2.prompt", {}, `Your result: ${table.scene.seats[table.scene.you].net}`, table.buy_in && ". You have no tokens left."),
    el(
      "div.buttons",
      {},
      button("Review", "v", () => openReplay(state.last_hand)),
      button(table.buy_in ? `Buy in for ${table.buy_in}` : "Next hand", "Enter", () => send("deal"), ".primary"),
    ),
    state.unsaved && el("p.problem", {}, `${state.unsaved}. Download it under Hands.`),
    winners(table.scene),
    table.scene.result.pots.some((pot) => pot.halves.length) && el("button.why-button", { onclick: () => $("#showdown").scrollIntoView() }, "Why?"),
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

/** Ask for a change at the table. If it is refused or the reply is lost, find out where things stand. */
async function change(path, body) {
  const { turn, server } = state;
  try {
    return await post(path, { turn, ...body }, AbortSignal.timeout(REPLY_MS));
  } catch (error) {
    const now = await tableOnceHeard();
    if (error.isLost && now.answered === turn) return { ...now, wasLost: true };
    if (now.server !== server && path !== "sit") error.message = "the server was restarted, and that table is gone. Finished hands were saved";
    else if (error.isLost) error.message = now.turn === turn ? "no reply came, and the table is as it was" : "the table has moved on";
    error.isUnsure = error.isLost && now.turn !== turn;
    show(now);
    throw error;
  }
}

async function tableOnceHeard() {
  for (;;) {
    try {
      return await get("table");
    } catch (error) {
      const problem = `Waiting to hear what happened, since ${error.message}`;
      if ($("#lobby").open) fill($("#lobby .problem"), `${problem}.`);
      else notify(problem);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

async function send(path, body) {
  if (document.body.dataset.mode === "busy" || isSettling()) return;
  document.body.dataset.mode = "busy";
  try {
    const next = await change(path, body);
    await playBack(next, path === "deal");
    if (next.wasLost) notify("The reply was lost, but that was played: this is the table now");
  } catch (error) {
    notify(`${error.isUnsure ? "The reply was lost" : "Nothing was played"}: ${error.message}`);
  }
}

async function sit(game, opponents) {
  const next = await change("sit", { game, opponents });
  $("#lobby").close();
  playBack(next, true);
}

function openReplay(id) {
  showReplay(id, refresh).catch((error) => notify(error.message));
}

async function start() {
  const [offer, first] = await Promise.all([get("lobby"), get("table")]);
  setUpLobby(offer, sit);
  setUpHands(offer.max_upload, openReplay);
  setUpPresses();
  $("#stage").onclick = $("nav").onclick = () => skip();
  $("#show-lobby").onclick = showLobby;
  $("#show-help").onclick = () => showHelp();
  show(first);
  if (!first.table) $("#lobby").showModal();
}

start().catch((error) => notify(error.message));
