import type { VNode } from "preact";
import { serverUrl } from "../api/client";
import { TransferDomainsDocument, type TransferDomainsQuery } from "../api/operations";
import { useQuery } from "../api/useQuery";
import { SelectField } from "../kit/SelectField";

interface Props {
  value: string;
  onValue: (host: string) => void;
  /** What it means to choose none. Without it, none is the default domain. */
  unset?: string;
  hint?: string;
  error?: string | undefined;
}

type Claim = NonNullable<TransferDomainsQuery["domains"]>["nodes"][number];

export function DomainField({ value, onValue, unset, hint, error }: Props): VNode {
  const query = useQuery(TransferDomainsDocument, {});
  const home = new URL(serverUrl("/")).hostname;
  const verified = (query.data?.domains?.nodes ?? [])
    .filter((claim: Claim) => claim.status === "VERIFIED")
    .map((claim: Claim) => claim.host);
  const hosts = [...new Set([unset ? home : "", ...verified, value])].filter(Boolean);
  const options = [
    { value: "", label: unset ?? home },
    ...hosts.map((host: string) => ({ value: host, label: host })),
  ];
  return (
    <SelectField
      label="Domain"
      value={value}
      onValue={onValue}
      options={options}
      hint={hint}
      error={error ?? query.error?.message}
    />
  );
}
