// Which key presses which button, and when a press comes too soon to count.

import { $ } from "./dom.js";

const SETTLE_MS = 500; // The longest gap within a double click.

let timer;

/** The screen has changed. For a moment, a press was meant for the one before. */
export function settle() {
  document.body.classList.add("settling");
  clearTimeout(timer);
  timer = setTimeout(() => document.body.classList.remove("settling"), SETTLE_MS);
}

export const isSettling = () => document.body.classList.contains("settling");

/** Or Enter would press again whichever button was last used. */
const dropFocus = () => document.activeElement.blur();

/** A key presses the button that carries it. Enter on a control reached by Tab keeps its usual meaning. */
function pressKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || $("dialog[open]")) return;
  if (key !== "Escape" && target.matches("select, [type=range]")) return;
  if (key === "Enter" && target.matches("button, a")) return;
  const wanted = key.length === 1 ? key.toLowerCase() : key;
  const control = [...document.querySelectorAll("main [data-key]")].find((each) => each.dataset.key === wanted);
  if (!control || control.disabled) return;
  event.preventDefault();
  dropFocus();
  if (!event.repeat || key.startsWith("Arrow")) control.click();
}

export function setUpPresses() {
  document.onkeydown = pressKey;
  // A click has a `detail` only if a pointer made it.
  document.onclick = ({ detail, target }) => detail && target.closest("button")?.blur();
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.onclose = dropFocus;
    dialog.querySelector(".close").onclick = () => {
      dialog.close();
      settle();
    };
  }
}
