// Building elements. Strings only ever become text nodes, so a name is never read as markup.

export const $ = (selector) => document.querySelector(selector);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** el("button.primary", {onclick}, "Deal"): a tag with classes, its properties, its children. */
export function el(tagAndClasses, properties = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...present(children));
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...present(children));
}

/** Set each class whose flag is true, and each --variable. */
export function styled(node, flags) {
  for (const [name, value] of Object.entries(flags)) {
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.classList.toggle(name, Boolean(value));
  }
  return node;
}

/** A button that `key` presses too. */
export function button(label, key, onPress, kind = "") {
  const node = el(`button${kind}`, { onclick: () => onPress() }, label, key?.length === 1 && el("kbd", { ariaHidden: "true" }, key));
  if (key) node.dataset.key = node.ariaKeyShortcuts = key;
  return node;
}

export const sentenceCase = (text) => text[0].toUpperCase() + text.slice(1);

let noticeTimer;

export function notify(text) {
  $("#notice").textContent = `${sentenceCase(text)}.`;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => fill($("#notice")), 7000);
}
