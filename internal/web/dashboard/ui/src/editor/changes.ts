import type { LinkSettingsFragment } from "../api/operations";
import { sentence } from "../kit/format";
import { type Field, fieldList } from "./fields";

export interface Change {
  label: string;
  /** Lines of text. None means no value. */
  before: string[];
  after: string[];
}

function lines(field: Field, link?: LinkSettingsFragment): string[] {
  const value = field.read(link ?? {});
  return [field.describe?.(value) ?? String(value)].flat().filter(Boolean);
}

export function changeOf(
  field: string,
  before: LinkSettingsFragment | undefined,
  after: LinkSettingsFragment,
): Change {
  const setting = fieldList.find(([name]) => name === field)?.[1];
  if (setting?.label) {
    return {
      label: setting.label,
      before: before ? lines(setting, before) : [],
      after: lines(setting, after),
    };
  }
  switch (field) {
    case "password":
      return {
        label: "Password",
        before: before?.hasPassword ? ["Set"] : [],
        after: after.hasPassword ? [before?.hasPassword ? "Replaced" : "Set"] : [],
      };
    case "broken":
      return { label: "Destination check", before: ["Broken"], after: ["Answers again"] };
    default:
      return { label: sentence(field), before: ["As it was"], after: ["Changed"] };
  }
}

/** The fields in which two states of a link differ. Without `before`, that is a blank link. */
export function differingFields(
  before: LinkSettingsFragment | undefined,
  after: LinkSettingsFragment,
): string[] {
  const differing = fieldList.filter(
    ([, field]) => field.label && lines(field, before).join() !== lines(field, after).join(),
  );
  const password = after.hasPassword !== (before?.hasPassword ?? false);
  return [...differing.map(([name]) => name), ...(password ? ["password"] : [])];
}

export function changesBetween(before: LinkSettingsFragment, after: LinkSettingsFragment): Change[] {
  return differingFields(before, after).map((field) => changeOf(field, before, after));
}
