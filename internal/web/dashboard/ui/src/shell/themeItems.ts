import { Monitor, Moon, Sun } from "lucide-preact";
import { sentence } from "../kit/format";
import type { MenuItem } from "../kit/Menu";
import { chooseTheme, type ThemeChoice } from "../kit/theme";

export const themeIcons = { system: Monitor, light: Sun, dark: Moon };

export function themeItems(chosen: ThemeChoice): MenuItem[] {
  return (["system", "light", "dark"] as const).map((choice) => ({
    label: `${sentence(choice)} theme`,
    icon: themeIcons[choice],
    checked: choice === chosen,
    onSelect: () => chooseTheme(choice),
  }));
}
