import { loadPreference, savePreference } from "./preference";
import { createStore, useStore } from "./store";

export type Theme = "light" | "dark";
export type ThemeChoice = Theme | "system";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const choice = createStore<ThemeChoice>("system");
const theme = createStore<Theme>("light");

function apply(chosen: string | null): void {
  const explicit = chosen === "light" || chosen === "dark" ? chosen : undefined;
  const shown = explicit ?? (systemIsDark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = shown;
  choice.set(explicit ?? "system");
  theme.set(shown);
}

export function startTheme(): void {
  apply(loadPreference("theme"));
  systemIsDark.addEventListener("change", () => apply(choice.get()));
  addEventListener("storage", () => apply(loadPreference("theme")));
}

export function chooseTheme(chosen: ThemeChoice): void {
  savePreference("theme", chosen);
  apply(chosen);
}

export function useThemeChoice(): ThemeChoice {
  return useStore(choice);
}

export function useTheme(): Theme {
  return useStore(theme);
}
