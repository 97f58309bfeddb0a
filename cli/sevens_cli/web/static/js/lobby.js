// The dialog that chooses a game, a table size and the opponents.

import { $, el, fill } from "./dom.js";

/** `sit(game, opponents)` starts the evening, and throws if the server refuses. */
export function setUpLobby(offer, sit) {
  let game;
  const option = (value, label) => el("option", { value }, label);
  const opponentOptions = () => game.opponents.map((number) => option(number, offer.opponents[number]));
  const seating = () => [...$("#opponents").querySelectorAll("select")].map((select) => Number(select.value));

  function drawSeats(chosen) {
    const seats = game.seating.slice(0, Number($("#size").value) - 1).map((suggested, place) => {
      const select = el("select", { ariaLabel: `Seat ${place + 1}` }, opponentOptions());
      select.value = chosen[place] ?? ($("#everyone").value || suggested);
      return select;
    });
    fill($("#opponents"), seats);
  }

  function chooseGame(chosen) {
    game = chosen;
    fill($("#size"), game.sizes.map((size) => option(size, size)));
    fill($("#everyone"), option("", "Suggested"), opponentOptions());
    $("#size").value = game.size;
    drawSeats([]);
  }

  const radio = (each) =>
    el("input", { type: "radio", name: "game", value: each.game, checked: each.game === offer.game, onchange: () => chooseGame(each) });
  fill($("#games"), offer.games.map((each) => el("label", {}, radio(each), el("b", {}, each.title), el("span", {}, each.about))));
  chooseGame(offer.games.find((each) => each.game === offer.game));
  $("#size").onchange = () => drawSeats(seating());
  $("#everyone").onchange = () => drawSeats([]);

  $("#lobby form").onsubmit = async (event) => {
    event.preventDefault();
    Object.assign($("#sit"), { disabled: true, textContent: "Shuffling…" });
    fill($("#lobby .problem"));
    try {
      await sit(game.game, seating());
    } catch (error) {
      fill($("#lobby .problem"), `No table was started: ${error.message}.`);
    }
    Object.assign($("#sit"), { disabled: false, textContent: "Deal" });
  };
}
