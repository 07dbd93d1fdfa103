import {
  Braces,
  ChartLine,
  Download,
  Layers,
  Link,
  SearchX,
  Settings,
  Shield,
  Tag,
  Trash2,
  Upload,
  type LucideIcon,
} from "lucide-preact";
import type { VNode } from "preact";
import { href, usePath } from "../kit/navigation";
import { useViewer } from "../session/viewer";
import { matchRoute, mayOpen } from "./routes";

interface Entry {
  path: string;
  label: string;
  icon?: LucideIcon;
  /** Shown while the reader is in this section. */
  pages?: Entry[];
}

const groups: Entry[][] = [
  [
    { path: "/", label: "Links", icon: Link },
    { path: "/analytics", label: "Analytics", icon: ChartLine },
    { path: "/tags", label: "Tags", icon: Tag },
    { path: "/bundles", label: "Bundles", icon: Layers },
    { path: "/trash", label: "Trash", icon: Trash2 },
  ],
  [
    { path: "/import", label: "Import", icon: Upload },
    { path: "/unknown-codes", label: "Unknown codes", icon: SearchX },
    { path: "/export", label: "Export", icon: Download },
    { path: "/explorer", label: "API explorer", icon: Braces },
  ],
  [
    {
      path: "/settings",
      label: "Settings",
      icon: Settings,
      pages: [
        { path: "/settings", label: "General" },
        { path: "/settings/members", label: "Members" },
        { path: "/settings/keys", label: "API keys" },
        { path: "/settings/tools", label: "Tools" },
        { path: "/settings/domains", label: "Domains" },
        { path: "/settings/utm", label: "UTM templates" },
        { path: "/settings/reports", label: "Shared reports" },
        { path: "/settings/webhooks", label: "Webhooks" },
        { path: "/settings/audit", label: "Audit log" },
      ],
    },
    {
      path: "/admin",
      label: "Admin",
      icon: Shield,
      pages: [
        { path: "/admin", label: "Queues" },
        { path: "/admin/review", label: "Review" },
        { path: "/admin/lists", label: "Block lists" },
        { path: "/admin/users", label: "Users" },
        { path: "/admin/workspaces", label: "Workspaces" },
        { path: "/admin/domains", label: "All domains" },
        { path: "/admin/audit", label: "Audit log" },
      ],
    },
  ],
];

function isWithin(path: string, entry: Entry): boolean {
  if (entry.path === "/") return path === "/" || path.startsWith("/links/");
  return path === entry.path || path.startsWith(`${entry.path}/`);
}

interface Props {
  /** Shows the pages of every section, for a drawer that closes on each choice. */
  expanded: boolean;
  onFollow: () => void;
}

export function Navigation({ expanded, onFollow }: Props): VNode {
  const viewer = useViewer();
  const path = usePath();

  function list(entries: Entry[]): VNode | null {
    const allowed = entries.filter((entry) => {
      const route = matchRoute(entry.path);
      return route && mayOpen(viewer, route);
    });
    if (allowed.length === 0) return null;
    const current = allowed.findLast((entry) => isWithin(path, entry));
    return (
      <ul>
        {allowed.map((entry) => (
          <li key={entry.path}>
            <a
              href={href(entry.path)}
              aria-current={entry === current && !entry.pages ? "page" : undefined}
              onClick={onFollow}
            >
              {entry.icon && <entry.icon size={16} aria-hidden />}
              {entry.label}
            </a>
            {(expanded || entry === current) && entry.pages && list(entry.pages)}
          </li>
        ))}
      </ul>
    );
  }

  return (
    <nav class="shell-nav" aria-label="Main">
      {groups.map(list)}
    </nav>
  );
}
