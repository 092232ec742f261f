// Ignores the second click of a double click, and the repeats of a held Enter key. They would
// otherwise press whatever the first one brought onto the screen.

const DOUBLE_CLICK_MS = 500;
const SAME_SPOT_PX = { mouse: 6, touch: 24 };

let firstClick = null;

// A click's `detail` counts the presses of a pointer.
const isByKeyboard = (event) => event.detail === 0;

function isSecondClick(event) {
  if (!firstClick || isByKeyboard(event)) return false;
  // Not every touch screen counts taps, so time and place are checked too.
  const distance = Math.hypot(
    event.clientX - firstClick.clientX,
    event.clientY - firstClick.clientY,
  );
  const isNear = distance <= (SAME_SPOT_PX[firstClick.pointerType] ?? SAME_SPOT_PX.touch);
  return isNear && (event.detail > 1 || event.timeStamp - firstClick.timeStamp < DOUBLE_CLICK_MS);
}

function drop(event) {
  event.preventDefault();
  event.stopPropagation();
}

export function ignoreRepeats() {
  const listen = (type, listener) => addEventListener(type, listener, { capture: true });
  listen("keydown", (event) => {
    if (event.repeat && event.key === "Enter") drop(event);
  });
  listen("mousedown", (event) => {
    if (isSecondClick(event)) drop(event); // It would move the focus.
  });
  listen("click", (event) => {
    if (isSecondClick(event)) return drop(event);
    const isOnControl = event.target.closest("button, a, summary");
    firstClick = isOnControl && !isByKeyboard(event) ? event : null;
  });
}
