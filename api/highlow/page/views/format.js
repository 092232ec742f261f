// Formats numbers and times for people.

export const RESULTS = { too_high: "too high", too_low: "too low", correct: "correct" };

export const capitalize = (word) => word[0].toUpperCase() + word.slice(1);
// A guess is typed with no comma, so a number below 10,000 is shown with none.
export const number = (n) => n.toLocaleString("en", { useGrouping: "min2" });
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const range = ({ min, max }) => `${number(min)} to ${number(max)}`;

// Adds thousands separators to the whole numbers in a sentence.
export const withCommas = (text) =>
  text.replace(/\d+(\.\d+)?/g, (digits, fraction) => (fraction ? digits : number(+digits)));

// Three digits would round a near certainty up to 100%.
export const percent = (share) =>
  share.toLocaleString("en", { style: "percent", maximumSignificantDigits: share > 0.99 ? 4 : 3 });

// A date with a time and no zone is read as local, so it is shown as the same date everywhere.
export const date = (day, parts = { month: "short", day: "numeric" }) =>
  new Date(`${day}T12:00`).toLocaleString("en", parts);

// Gives "6 and 9 February", and names any other month too.
export function listOfDays(days) {
  const isLastMonth = (day) => day.slice(0, 7) === days.at(-1).slice(0, 7);
  const name = (day) =>
    date(day, { day: "numeric" }) +
    (isLastMonth(day) && day !== days.at(-1) ? "" : ` ${date(day, { month: "long" })}`);
  return new Intl.ListFormat("en-GB").format(days.map(name));
}

export const kindOf = ({ day, difficulty }) =>
  day ? `Daily, ${date(day)}` : capitalize(difficulty);

export function dateTime(time) {
  const parts = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
  return new Date(time).toLocaleString("en", parts);
}

export function duration(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours >= 48) return count(Math.floor(hours / 24), "day");
  if (hours) return `${hours} h ${minutes} min`;
  return `${minutes}:${String(Math.floor(seconds) % 60).padStart(2, "0")}`;
}
