/** Gives the `.steady` box around a changing text the room that the longest of `texts` takes.
 * @param {HTMLElement} text @param {string[]} texts */
function reserveRoom(text, texts) {
  const longest = texts.reduce((best, next) => (next.length > best.length ? next : best), "");
  text.parentElement?.setAttribute("data-longest", longest);
}

/** Drops a double click's second half, for buttons that move or vanish so that it would land on another.
 * @param {Element} holder */
function ignoreSecondClicks(holder) {
  const drop = (/** @type {Event} */ event) => {
    if (!(event instanceof MouseEvent && event.detail > 1)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  holder.addEventListener("click", drop, { capture: true });
}
