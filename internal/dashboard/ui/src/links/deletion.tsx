import { confirm } from "../kit/confirm";
import { LinkNames, nameOf, type NamedLink } from "./LinkNames";

export function confirmDeletion(links: NamedLink[]): Promise<boolean> {
  return confirm({
    title: `Delete ${nameOf(links)}?`,
    body: (
      <>
        A deleted link stops redirecting and loses its statistics and history. Its address can never be used
        again.
        <LinkNames links={links} />
      </>
    ),
    action: "Delete",
    danger: true,
  });
}
