import type { JSX } from "preact";
import { formatCount, plural } from "../kit/format";
import "./admin.css";

interface Props {
  count: number;
  first: { file: string | null; line: number; reason: string }[];
}

/** How many lines of a block list were left out. It opens to the first of them, with their causes. */
export function SkippedLines({ count, first }: Props): JSX.Element {
  return (
    <details class="admin-skipped small">
      <summary>{plural(count, "line")} skipped</summary>
      <ul>
        {first.map(({ file, line, reason }) => (
          <li key={`${file ?? ""}:${line}`}>
            Line {formatCount(line)}
            {file && ` of ${file}`}: {reason}
          </li>
        ))}
        {count > first.length && <li class="muted">And {formatCount(count - first.length)} more</li>}
      </ul>
    </details>
  );
}
