import { LinkCreatorsDocument } from "../api/operations";
import { useQuery } from "../api/useQuery";
import type { Option } from "../kit/SelectField";
import { useViewer } from "../session/viewer";

/**
 * The people to filter links by: the viewer, the other members for an owner, and whoever is `chosen`.
 * That may be someone who has left, whom only their id names.
 */
export function useCreators(chosen: string | undefined, wanted: boolean): Option<string>[] {
  const { user, can } = useViewer();
  const lists = can("MANAGE") && (wanted || chosen !== undefined);
  const members = useQuery(LinkCreatorsDocument, lists ? {} : null).data?.members?.nodes ?? [];
  const others = members
    .filter(({ userId }) => userId !== user.id)
    .map(({ userId, email }) => ({ value: userId, label: email }))
    .sort((a, b) => a.label.localeCompare(b.label));
  const known = [{ value: user.id, label: "You" }, ...others, { value: "erased", label: "Erased users" }];
  const unlisted = chosen && !known.some(({ value }) => value === chosen);
  return unlisted ? [...known, { value: chosen, label: `User ${chosen}` }] : known;
}
