// Ignores the second click of a double click, and the repeats of a held Enter key. They would
// otherwise press whatever the first one brought onto the screen.

const DOUBLE_CLICK_MS = 500;
const SAME_SPOT_PX = { mouse: 6, touch: 24 };

let first = null;

function isSecond(event) {
  if (!first || event.detail === 0) return false; // A click by keyboard has no detail.
  // Not every touch screen counts taps, so time and place are checked too.
  const distance = Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY);
  const isNear = distance <= (SAME_SPOT_PX[first.pointerType] ?? SAME_SPOT_PX.touch);
  return isNear && (event.detail > 1 || event.timeStamp - first.timeStamp < DOUBLE_CLICK_MS);
}

function drop(event) {
  event.preventDefault();
  event.stopPropagation();
}

export function ignoreRepeats() {
  const listen = (type, listener) => addEventListener(type, listener, { capture: true });
  listen("keydown", (event) => event.repeat && event.key === "Enter" && drop(event));
  listen("mousedown", (event) => isSecond(event) && drop(event)); // It would move the focus.
  listen("click", (event) => {
    if (isSecond(event)) drop(event);
    else first = event.detail && event.target.closest("button, a, summary") ? event : null;
  });
}
