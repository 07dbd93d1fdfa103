import { Globe, Plus } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ClaimDomainDocument, DomainClaimsDocument } from "../api/operations";
import { useMutation } from "../api/useMutation";
import { usePolling } from "../api/usePolling";
import { useQuery } from "../api/useQuery";
import { Button } from "../kit/Button";
import { Empty } from "../kit/Empty";
import { FormDialog } from "../kit/FormDialog";
import { Loaded } from "../kit/Loaded";
import { Page } from "../kit/Page";
import { TextField } from "../kit/TextField";
import { useFields } from "../kit/useFields";
import { DomainCard } from "./DomainCard";

export function DomainsPage(): VNode {
  const query = useQuery(DomainClaimsDocument, {});
  const [adding, setAdding] = useState(false);
  const domains = query.data?.domains?.nodes ?? [];
  usePolling(
    query,
    domains.some((domain) => domain.status === "PENDING"),
    2000,
  );

  return (
    <Page
      title="Domains"
      description="Serve short links from your own hosts."
      actions={
        <Button tone="primary" icon={Plus} onClick={() => setAdding(true)}>
          Add domain
        </Button>
      }
    >
      <Loaded query={query}>
        {() =>
          domains.length === 0 ? (
            <Empty icon={Globe} title="No domains yet">
              Add a host such as go.example.com, and prove that it is yours with a DNS record.
            </Empty>
          ) : (
            <>
              {domains.map((domain) => (
                <DomainCard key={domain.id} domain={domain} onChanged={query.reload} />
              ))}
            </>
          )
        }
      </Loaded>
      {adding && <AddDialog onAdded={query.reload} onClose={() => setAdding(false)} />}
    </Page>
  );
}

function AddDialog({ onAdded, onClose }: { onAdded: () => void; onClose: () => void }): VNode {
  const add = useMutation(ClaimDomainDocument);
  const [{ host }, bind] = useFields({ host: "" }, add.problems);

  async function save(): Promise<void> {
    if (!(await add.run({ host: host.trim() }))) return;
    onAdded();
    onClose();
  }

  return (
    <FormDialog
      title="Add a domain"
      action="Add domain"
      mutation={add}
      shown={["host"]}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="Host"
        placeholder="go.example.com"
        hint="You will need to change its DNS records."
        required
        inputMode="url"
        autocapitalize="none"
        spellcheck={false}
        {...bind("host")}
      />
    </FormDialog>
  );
}
