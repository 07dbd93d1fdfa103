import { DomainStatusesDocument } from "./operations";
import { useQuery, type Query } from "./useQuery";

/** The hosts of the workspace's verified domains; none until they have loaded, or unless they are `wanted`. */
export function useVerifiedHosts(wanted: boolean = true): Query<unknown> & { hosts: string[] } {
  const query = useQuery(DomainStatusesDocument, wanted ? {} : null);
  const verified = (query.data?.domains?.nodes ?? []).filter(({ status }) => status === "VERIFIED");
  return { ...query, hosts: verified.map(({ host }) => host) };
}
