import type { JSX } from "preact";
import { useState } from "preact/hooks";
import {
  EditorVisitDocument,
  type EditorVisitQuery,
  type LinkSettingsFragment,
  type VisitorInput,
} from "../api/operations";
import { useQuery } from "../api/useQuery";
import { Card } from "../kit/Card";
import { Failure } from "../kit/Failure";
import { Loading } from "../kit/Loading";
import { SelectField } from "../kit/SelectField";
import { TextField } from "../kit/TextField";
import { sentence } from "../kit/format";
import { useDebounced } from "../kit/useDebounced";
import { incompleteTime, TimeField, zoneNote } from "./TimeField";
import { countries, devices, systems } from "./audience";
import { useReloadOn } from "./useReloadOn";

const countryOptions = countries.map(({ code, name }) => ({ value: code, label: name }));
const deviceOptions = devices.map((value) => ({ value, label: sentence(value) }));

interface Props {
  link: LinkSettingsFragment;
  unsaved: boolean;
}

export function VisitorPanel({ link, unsaved }: Props): JSX.Element {
  const [visitor, setVisitor] = useState<Partial<Record<keyof VisitorInput, string>>>({});
  const known = Object.entries(useDebounced(visitor, 250)).filter(
    ([, value]) => value && value !== incompleteTime,
  );
  const query = useQuery(EditorVisitDocument, { linkId: link.id, visitor: Object.fromEntries(known) });
  useReloadOn(link.revision, query.reload);

  const systemNames = new Set([...systems, ...link.rules.flatMap((rule) => rule.operatingSystems)]);
  const bind = (name: keyof VisitorInput): { value: string; onValue: (value: string) => void } => ({
    value: visitor[name] ?? "",
    onValue: (value) => setVisitor((before) => ({ ...before, [name]: value })),
  });

  // The server works out what is not chosen here from the address and the user agent.
  const byAddress = { value: "", label: visitor.address ? "By IP address" : "Unknown" };
  const byAgent = { value: "", label: visitor.userAgent ? "By user agent" : "Unknown" };

  return (
    <Card title="Try a visitor" description="See where someone would go. No click is counted.">
      <div class="stack" role="group" aria-label="Visitor">
        <div class="pairs">
          <SelectField label="Country" {...bind("country")} options={[byAddress, ...countryOptions]} />
          <TextField label="Language" placeholder="pt-BR" {...bind("language")} />
          <SelectField label="Device" {...bind("device")} options={[byAgent, ...deviceOptions]} />
          <SelectField
            label="System"
            {...bind("operatingSystem")}
            options={[byAgent, ...[...systemNames].map((value) => ({ value, label: value }))]}
          />
        </div>
        <details class="editor-more">
          <summary>User agent, IP address and more</summary>
          <div class="stack">
            <TextField
              label="User agent"
              {...bind("userAgent")}
              hint="It gives the device and system, unless you choose them."
            />
            <TextField
              label="IP address"
              {...bind("address")}
              hint="It gives the country, unless you choose one. With the user agent, it picks the A/B variant."
            />
            <TimeField label="Time of the visit" {...bind("at")} hint={zoneNote} />
            <TextField label="Query" placeholder="from=mail" {...bind("query")} />
          </div>
        </details>
        <div role="status">
          {query.error ? (
            <Failure error={query.error} onRetry={query.reload} />
          ) : query.data ? (
            <Outcome visit={query.data.explainVisit} />
          ) : (
            <Loading rows={2} />
          )}
        </div>
        {unsaved && <p class="muted small">This is the saved link. Save to try your changes.</p>}
      </div>
    </Card>
  );
}

function Outcome({ visit }: { visit: EditorVisitQuery["explainVisit"] }): JSX.Element {
  if (!visit) return <p class="muted">The link no longer exists.</p>;
  return (
    <div class="editor-outcome wrap-anywhere">
      <strong>{visit.url ?? "Goes nowhere"}</strong>
      <span class="small">{visit.why}</span>
      {visit.webFallback && <span class="small">Without the app: {visit.webFallback}</span>}
      {visit.needsPassword && <span class="small">They must give the password first.</span>}
    </div>
  );
}
