import { ListDomainChoicesDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";

/** The hosts of the workspace's verified domains; none until they have loaded. */
export function useDomains(): string[] {
  const { data } = useQuery(ListDomainChoicesDocument, {});
  return (data?.domains?.nodes ?? []).filter(({ status }) => status === "VERIFIED").map(({ host }) => host);
}
