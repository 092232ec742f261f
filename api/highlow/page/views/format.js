// Formats numbers, times and sentences for people.

export const RESULTS = { too_high: "too high", too_low: "too low", correct: "correct" };

// Each render formats hundreds of values, and making a formatter is far slower than using one.
// A guess is typed with no comma, so a number below 10,000 is shown with none.
export const number = new Intl.NumberFormat("en", { useGrouping: "min2" }).format;

// A day such as "2026-12-28" is parsed as UTC, so it is formatted as UTC too.
function createDayFormat(parts) {
  const { format } = new Intl.DateTimeFormat("en", { ...parts, timeZone: "UTC" });
  return (day) => format(new Date(day));
}

export const date = createDayFormat({ month: "short", day: "numeric" });
export const dayOfMonth = createDayFormat({ day: "numeric" });
export const weekday = createDayFormat({ weekday: "short" });
const monthName = createDayFormat({ month: "long" });

export const capitalize = (word) => word[0].toUpperCase() + word.slice(1);
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const range = ({ min, max }) => `${number(min)} to ${number(max)}`;

// Joins sentences, and leaves out any that is empty or false.
export const sentences = (...parts) => parts.filter(Boolean).join(" ");

// Adds thousands separators to the integers in a sentence.
export function withCommas(text) {
  return text.replace(/\d+(\.\d+)?/g, (digits, fraction) =>
    fraction ? digits : number(Number(digits)),
  );
}

// Three digits would round a near certainty up to 100%.
export const percent = (share) =>
  share.toLocaleString("en", { style: "percent", maximumSignificantDigits: share > 0.99 ? 4 : 3 });

// Gives "6 and 9 February", or "31 January and 2 February".
export function listOfDays(days) {
  const lastDay = days.at(-1);
  const names = days.map((day) => {
    const needsMonth = day === lastDay || monthName(day) !== monthName(lastDay);
    return needsMonth ? `${dayOfMonth(day)} ${monthName(day)}` : dayOfMonth(day);
  });
  return new Intl.ListFormat("en-GB").format(names);
}

export const kindOf = ({ day, difficulty }) =>
  day ? `Daily, ${date(day)}` : capitalize(difficulty);

export function dateTime(time) {
  const parts = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
  return new Date(time).toLocaleString("en", parts);
}

// A pace has exactly the server's digits. Fewer could show a tie where the server ranks none.
const withEveryDigit = new Intl.NumberFormat("en", {
  useGrouping: "min2",
  maximumFractionDigits: 20,
}).format;
export const pace = (seconds) => `${withEveryDigit(seconds)}\u00a0s`;

export function duration(seconds) {
  const hours = Math.floor(seconds / 3600);
  const minutes = Math.floor(seconds / 60) % 60;
  if (hours >= 48) return count(Math.floor(hours / 24), "day");
  if (hours) return `${hours} h ${minutes} min`;
  return `${minutes}:${String(Math.floor(seconds) % 60).padStart(2, "0")}`;
}
