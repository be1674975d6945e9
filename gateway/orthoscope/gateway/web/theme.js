// The switch between the light theme and the dark. Until it is used, the system's theme holds.

import { MOON, SUN } from "./common/icons.js";
import { render } from "./common/ui.js";

const STORED_AS = "theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const control = /** @type {HTMLElement} */ (document.getElementById("theme"));

const systemTheme = () => (prefersDark.matches ? "dark" : "light");
const theme = () => localStorage.getItem(STORED_AS) ?? systemTheme();
const otherTheme = () => (theme() === "dark" ? "light" : "dark");

function show() {
  document.documentElement.dataset.theme = theme();
  control.title = control.ariaLabel = `Use the ${otherTheme()} theme`;
  render(otherTheme() === "dark" ? MOON : SUN, control);
}

/** Switching back to the system's theme follows the system again. */
function change() {
  if (otherTheme() === systemTheme()) localStorage.removeItem(STORED_AS);
  else localStorage.setItem(STORED_AS, otherTheme());
  show();
}

control.addEventListener("click", change);
prefersDark.addEventListener("change", show);
addEventListener("storage", show);
show();
