import { CircleUser, LogOut, UserCog } from "lucide-preact";
import type { VNode } from "preact";
import { Menu } from "../kit/Menu";
import { href } from "../kit/navigation";
import { useThemeChoice } from "../kit/theme";
import { useSignOut } from "../session/useSignOut";
import { useViewer } from "../session/viewer";
import { themeItems } from "./themeItems";

export function AccountMenu(): VNode {
  const { user } = useViewer();
  const signOut = useSignOut();
  const themes = themeItems(useThemeChoice()).map((item, index) => ({ ...item, divided: index === 0 }));
  const name = user.name || user.email;
  return (
    <div class="shell-account">
      <Menu
        label={`Account: ${name}`}
        icon={CircleUser}
        text={<span class="truncate">{name}</span>}
        items={[
          { label: "Your account", icon: UserCog, href: href("/account") },
          ...themes,
          { label: "Sign out", icon: LogOut, divided: true, onSelect: signOut },
        ]}
      />
    </div>
  );
}
