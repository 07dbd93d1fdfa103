import type { VNode } from "preact";
import { serverUrl } from "../api/client";
import { useVerifiedHosts } from "../api/useVerifiedHosts";
import { SelectField } from "../kit/SelectField";

interface Props {
  value: string;
  onValue: (host: string) => void;
  /** What it means to choose none. Without it, none is the default domain. */
  unset?: string;
  hint?: string;
  error?: string | undefined;
}

export function DomainField({ unset, error, ...field }: Props): VNode {
  const query = useVerifiedHosts();
  const home = new URL(serverUrl("/")).hostname;
  const hosts = [...new Set([unset ? home : "", ...query.hosts, field.value])].filter(Boolean);
  const options = [
    { value: "", label: unset ?? home },
    ...hosts.map((host) => ({ value: host, label: host })),
  ];
  return <SelectField label="Domain" {...field} options={options} error={error ?? query.error?.message} />;
}
