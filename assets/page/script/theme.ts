// Light or dark: the system's choice, until the user makes another.

const KEY = "cep-planner theme";
const root = document.documentElement;

/** Storage may be refused, and the choice then lasts until a reload. */
function tryStorage(use: () => void): void {
  try {
    use();
  } catch {}
}

export function restoreTheme(): void {
  tryStorage(() => root.style.setProperty("color-scheme", localStorage.getItem(KEY)));
}

export function switchTheme(): void {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  root.style.colorScheme = root.style.colorScheme === other ? "" : other;
  tryStorage(() => localStorage.setItem(KEY, root.style.colorScheme));
}
