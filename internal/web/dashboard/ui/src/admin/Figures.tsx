import type { JSX } from "preact";
import "./admin.css";

export function Figures({ figures }: { figures: Record<string, string> }): JSX.Element {
  return (
    <dl class="admin-figures">
      {Object.entries(figures).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
