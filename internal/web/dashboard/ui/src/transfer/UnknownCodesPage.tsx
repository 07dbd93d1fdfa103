import { Globe, SearchCheck } from "lucide-preact";
import type { VNode } from "preact";
import { DomainClaimsDocument, UnknownCodesDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { ButtonLink } from "../kit/ButtonLink";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { formatCount } from "../kit/format";
import { Loaded } from "../kit/Loaded";
import { href, useSearch } from "../kit/navigation";
import { Page } from "../kit/Page";
import { SelectField } from "../kit/SelectField";
import { Table } from "../kit/Table";
import { Time } from "../kit/Time";
import { useViewer } from "../session/viewer";

interface Domain {
  id: string;
  /** Empty for the default domain. */
  host: string;
}

export function UnknownCodesPage(): VNode {
  const { admin } = useViewer();
  const [search, setSearch] = useSearch();
  const claims = useQuery(DomainClaimsDocument, {});
  const verified = claims.data?.domains?.nodes.filter(({ status }) => status === "VERIFIED") ?? [];
  const domains: Domain[] = [...verified, ...(admin ? [{ id: "default", host: "" }] : [])];
  const chosen = domains.find(({ id }) => id === search.domain) ?? domains[0];

  return (
    <Page
      title="Unknown codes"
      description="What visitors have asked for most in the last 30 days, and no link has. After moving in, these are the links that were missed."
      actions={
        chosen && (
          <SelectField
            label="Domain"
            hideLabel
            value={chosen.id}
            onValue={(domain) => setSearch({ domain })}
            options={domains.map(({ id, host }) => ({ value: id, label: host || "Default domain" }))}
          />
        )
      }
    >
      <Loaded query={claims}>
        {() =>
          chosen ? (
            <Codes key={chosen.id} domain={chosen} />
          ) : (
            <Empty icon={Globe} title="This workspace has no verified domain">
              All workspaces share the default domain, so only an admin sees its unknown codes.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Codes({ domain }: { domain: Domain }): VNode {
  const { can } = useViewer();
  const query = useQuery(UnknownCodesDocument, { domainId: domain.id });

  function create({ code }: { code: string }): VNode {
    return (
      <ButtonLink
        small
        href={href("/links/new", { alias: code, domain: domain.host })}
        aria-label={`Create this link: ${code}`}
      >
        Create this link
      </ButtonLink>
    );
  }

  return (
    <Loaded query={query}>
      {({ unknownCodes }) =>
        unknownCodes.length === 0 ? (
          <Empty icon={SearchCheck} title="No unknown codes">
            A code appears here within seconds of a visit that found no link.
          </Empty>
        ) : (
          <Card flush>
            <Table
              label="Unknown codes"
              rows={unknownCodes}
              rowKey={({ code }) => code}
              columns={[
                { header: "Code", cell: ({ code }) => <span class="mono wrap-anywhere">{code}</span> },
                { header: "Visits", numeric: true, cell: ({ visits }) => formatCount(visits) },
                { header: "Last visit", wide: true, cell: (row) => <Time at={row.lastVisitAt} ago /> },
              ]}
              actions={can("CREATE_LINKS") ? create : undefined}
            />
          </Card>
        )
      }
    </Loaded>
  );
}
