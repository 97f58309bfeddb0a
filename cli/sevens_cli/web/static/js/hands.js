// The dialog that lists finished hands, downloads them, and opens a recorded file.

import { get, upload } from "./api.js";
import { $, el, fill, notify } from "./dom.js";

const PAGE = 100;

export function setUpHands(maxUpload, openReplay) {
  function list(title, hands, shown = PAGE) {
    const open = (hand) => {
      $("#hands").close();
      openReplay(hand.id);
    };
    const row = (hand) =>
      el("button", { onclick: () => open(hand) }, el("b", {}, `Hand ${hand.number}`), el("span", {}, hand.title), hand.net);
    const more = () => node.replaceWith(list(title, hands, shown + PAGE));
    const rows = [hands.slice(0, shown).map(row), hands.length > shown && el("button", { onclick: more }, "More…")];
    const node = el("div", {}, el("h3", {}, title), el("div.hand-list", {}, rows));
    return node;
  }

  function draw({ played, opened, saved, notes = [] }) {
    fill(
      $("#hand-lists"),
      opened.length > 0 && list("From the file", opened),
      played.length ? list("Played here", played.reverse()) : el("p.quiet", {}, "No hand has been finished here yet."),
    );
    fill($("#hands .problem"), notes.join(" "));
    fill($("#saved"), saved);
    $("#download").hidden = !played.length;
  }

  $("#show-hands").onclick = () =>
    get("hands").then(
      (hands) => {
        draw(hands);
        $("#hands").showModal();
      },
      (error) => notify(error.message),
    );
  $("#choose-file").onclick = () => $("#file").click();
  $("#file").onchange = async ({ target }) => {
    const [file] = target.files;
    if (!file) return;
    try {
      if (file.size > maxUpload) throw new Error(`the page opens at most ${maxUpload / 1e6} MB; sevens replay opens more`);
      fill($("#hands .problem"), "Checking each hand…");
      draw(await upload(`open/${encodeURIComponent(file.name.split(".").pop() || "none")}`, file));
    } catch (error) {
      fill($("#hands .problem"), `${file.name} was not opened: ${error.message}.`);
    }
    target.value = "";
  };
}
