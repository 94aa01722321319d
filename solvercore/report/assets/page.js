// What every page needs: folding long tables, and knowing when it is printed.
"use strict";

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const dataOf = holder => JSON.parse(holder.querySelector("script").textContent);
const isPrinting = () => document.documentElement.classList.contains("printing");

// The width of the page on paper, as in page.css. Scripts run before the browser has laid that out.
const paperWidth = 680;

// Printing and a change of theme both end in a "restyle" event, at which charts draw themselves again.
for (const [event, printing] of [["beforeprint", true], ["afterprint", false]]) {
  addEventListener(event, () => {
    document.documentElement.classList.toggle("printing", printing);
    dispatchEvent(new Event("restyle"));
  });
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => dispatchEvent(new Event("restyle")));

function formatNumber(value, digits = 6) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e15)) return Number(value.toPrecision(digits)).toExponential();
  const precision = size >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits };
  return (value + 0).toLocaleString("en", { ...precision, useGrouping: size >= 1e4 });
}

for (const holder of document.querySelectorAll("section > .table")) {
  const rows = holder.querySelectorAll("tbody tr").length;
  if (rows <= 20) continue;
  const button = element("button");
  button.onclick = () => {
    const folded = holder.classList.toggle("folded");
    button.textContent = folded ? `Show all ${formatNumber(rows)} rows` : "Show fewer";
    button.ariaExpanded = !folded;
  };
  button.onclick();
  holder.after(button);
}
