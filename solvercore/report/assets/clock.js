// A schedule's times as text, and the ticks of its axis. Times are numbers of the plan's unit from its origin.

// multiples returns those of a step within a range.
function multiples(step, from, until) {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.max(0, Math.floor(until / step) - first + 1) }, (_, k) => (first + k) * step);
}

function numberClock({ unit }) {
  return {
    label: unit ? `Time, ${unit}` : "Time",
    format: time => formatNumber(time, 10) + (unit ? " " + unit : ""),
    ticks(from, until, count) {
      const least = (until - from) / count, decade = 10 ** Math.floor(Math.log10(least));
      const step = decade * [1, 2, 5, 10].find(k => k * decade >= least);
      return multiples(step, from, until).map(time => ({ time, text: formatNumber(time, 10) }));
    },
  };
}

function dateClock({ span, origin, unitMilliseconds, timeZone }) {
  const minute = 60e3, hour = 60 * minute, day = 24 * hour, monday = 4 * day; // of 5 January 1970
  const steps = [minute, 5 * minute, 15 * minute, 30 * minute, hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 3 * day, 7 * day, 14 * day];
  const offsetNames = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  function offset(instant) {
    const [, sign, hours = 0, minutes = 0] = offsetNames.format(instant).match(/GMT(?:([+-])(\d+):(\d+))?/);
    return (sign === "-" ? -1 : 1) * (hours * hour + minutes * minute);
  }

  // A wall time is what the factory's clock shows, held as if it were in UTC.
  function toWall(time) {
    const instant = origin + Math.round(time * unitMilliseconds);
    return instant + offset(instant);
  }
  const fromWall = wall => (wall - offset(wall - offset(wall)) - origin) / unitMilliseconds;
  const dayNames = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", weekday: "short", day: "numeric", month: "short" });
  const dayOf = wall => dayNames.format(wall).replace(",", "");
  const clockOf = wall => new Date(wall).toISOString().slice(11, 16);

  return {
    label: [...new Set([0, span].map(time => new Date(toWall(time)).getUTCFullYear()))].join(" to "),
    format: time => `${dayOf(toWall(time))} ${clockOf(toWall(time))}`,
    ticks(from, until, count) {
      const least = ((until - from) * unitMilliseconds) / count;
      const step = steps.find(step => step >= least) ?? 28 * day * Math.ceil(least / (28 * day));
      return multiples(step, toWall(from) - monday, toWall(until) - monday).map(since => {
        const wall = since + monday;
        const text = wall % day === 0 ? dayOf(wall) : `${dayOf(wall).slice(0, 3)} ${clockOf(wall)}`;
        return { time: fromWall(wall), text };
      });
    },
  };
}
