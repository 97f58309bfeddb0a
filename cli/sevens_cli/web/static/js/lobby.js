// The dialog that chooses a game, a table size and the opponents. A choice stays wherever it is on offer.

import { get } from "./api.js";
import { $, el, fill, notify } from "./dom.js";
import { showHelp } from "./help.js";

let offer;
const chosen = { game: null, size: null, everyone: "", seats: [] };

const game = () => offer.games.find((each) => each.game === (chosen.game ?? offer.game));
const size = () => (game().sizes.includes(chosen.size) ? chosen.size : game().size);
const option = (value, label) => el("option", { value }, label);

export const chosenHelp = () => get(`help/${game().game}/${size()}`);

function choose(changes) {
  Object.assign(chosen, changes);
  drawFields();
}

function drawFields() {
  const { sizes, opponents, seating } = game();
  const options = () => opponents.map((name) => option(name, offer.opponents[name]));
  const offered = (name) => (opponents.includes(name) ? name : "");
  fill($("#size"), sizes.map((each) => option(each, each)));
  fill($("#everyone"), option("", "Suggested"), options());
  $("#size").value = size();
  $("#everyone").value = offered(chosen.everyone);
  const seats = seating.slice(0, size() - 1).map((suggested, place) => {
    const select = el("select", { ariaLabel: `Seat ${place + 1}`, onchange: () => (chosen.seats[place] = select.value) }, options());
    select.value = offered(chosen.seats[place]) || offered(chosen.everyone) || suggested;
    return select;
  });
  fill($("#opponents"), seats);
  const absent = Object.keys(offer.opponents).filter((name) => !offered(name));
  fill($("#absent"), absent.length > 0 && `Cannot play by these rules: ${absent.map((name) => offer.opponents[name]).join(", ")}.`);
}

function draw(next) {
  offer = next;
  const radio = ({ game: value }) =>
    el("input", { type: "radio", name: "game", value, checked: value === game().game, onchange: () => choose({ game: value }) });
  fill($("#games"), offer.games.map((each) => el("label", {}, radio(each), el("b", {}, each.title), el("span", {}, each.about))));
  drawFields();
}

/** The offer is asked for again, since the server may have been restarted with another. */
export async function showLobby() {
  try {
    draw(await get("lobby"));
  } catch (error) {
    return notify(error.message);
  }
  fill($("#lobby .problem"));
  $("#lobby").showModal();
}

/** `sit(game, opponents)` starts the evening, and throws if the server refuses. */
export function setUpLobby(first, sit) {
  draw(first);
  $("#size").onchange = ({ target }) => choose({ size: Number(target.value) });
  $("#everyone").onchange = ({ target }) => choose({ everyone: target.value, seats: [] });
  $("#learn").onclick = () => showHelp(chosenHelp);

  $("#lobby form").onsubmit = async (event) => {
    event.preventDefault();
    Object.assign($("#sit"), { disabled: true, textContent: "Shuffling…" });
    fill($("#lobby .problem"));
    try {
      await sit(game().game, [...$("#opponents").children].map((select) => select.value));
    } catch (error) {
      await showLobby();
      fill($("#lobby .problem"), `No table was started: ${error.message}.`);
    }
    Object.assign($("#sit"), { disabled: false, textContent: "Deal" });
  };
}
