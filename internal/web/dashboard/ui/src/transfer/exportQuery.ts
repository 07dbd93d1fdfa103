import { sentence } from "../kit/format";
import type { Binding } from "../kit/useFields";

export type ExportKind = "links" | "clicks" | "conversions" | "stats";

/** What a row of statistics can be. */
export const groupings = [
  ..."hour day week month link tag channel site referrer source".split(" "),
  ..."utmCampaign utmSource utmMedium utmTerm utmContent".split(" "),
  ..."country city device browser os domain variant".split(" "),
].map((value) => ({
  value,
  label: value === "os" ? "Operating system" : sentence(value).replace("Utm", "UTM "),
}));

/** The form's values, named as the REST API's parameters are. An empty one is not sent. */
export const blankExport = {
  format: "csv",
  search: "",
  tag: "",
  domain: "",
  external_id: "",
  status: "",
  clicked: "",
  broken: "",
  subject: "workspace",
  code: "",
  from: "",
  to: "",
  time_zone: "UTC",
  by: "day",
};

type ExportValues = typeof blankExport;
type Name = keyof ExportValues;
export type Binder = (name: Name) => Binding<string>;

function namesFor(kind: ExportKind, subject: string): Name[] {
  if (kind === "links") return ["search", "tag", "domain", "external_id", "status", "clicked", "broken"];
  const names: Name[] = ["from", "to", "time_zone"];
  if (subject === "tag") names.push("tag");
  if (subject === "link") names.push("code", "domain");
  return kind === "stats" ? [...names, "by"] : names;
}

/** Leaves out what was typed into fields that are no longer shown. */
export function exportPath(kind: ExportKind, values: ExportValues): string {
  const query = new URLSearchParams({ format: values.format });
  for (const name of namesFor(kind, values.subject)) {
    if (values[name] !== "") query.set(name, values[name]);
  }
  return `/api/v1/exports/${kind}?${query.toString()}`;
}

export function exportFileName(kind: ExportKind, values: Pick<ExportValues, "by" | "format">): string {
  const content = kind === "stats" ? `statistics-by-${values.by}` : kind;
  return `hopline-${content}.${values.format}`;
}
