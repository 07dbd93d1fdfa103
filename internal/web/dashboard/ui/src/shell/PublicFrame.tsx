import type { ComponentChildren, VNode } from "preact";
import { classes } from "../kit/classes";
import { Menu } from "../kit/Menu";
import { useThemeChoice } from "../kit/theme";
import { Brand } from "./Brand";
import { Main } from "./Main";
import { themeIcons, themeItems } from "./themeItems";

/** The frame of the pages that have no workspace: one card, a wider column without one, or a whole page. */
export function PublicFrame({
  shape = "card",
  children,
}: {
  shape?: "card" | "wide" | "page";
  children: ComponentChildren;
}): VNode {
  const choice = useThemeChoice();
  return (
    <div class="shell-public">
      <header class="spread">
        <Brand />
        <Menu label="Theme" icon={themeIcons[choice]} items={themeItems(choice)} />
      </header>
      <Main class={classes("shell-public-main", `shell-public-${shape}`)}>{children}</Main>
    </div>
  );
}
