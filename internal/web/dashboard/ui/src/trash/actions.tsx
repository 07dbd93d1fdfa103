import { useEffect } from "preact/hooks";
import { EraseLinksDocument, RecoverLinksDocument } from "../api/operations";
import { confirm } from "../kit/confirm";
import { createStore } from "../kit/store";
import { toast } from "../kit/toast";
import { inBatches, type Outcome } from "../links/bulk";
import { LinkNames, nameOf, type NamedLink } from "../links/LinkNames";

const recoveries = createStore(0);

/** Calls `reload` after links have come out of the trash, which an Undo can do from any page. */
export function useReloadOnRecovery(reload: () => void): void {
  useEffect(() => recoveries.subscribe(reload), [reload]);
}

function ask(action: string, links: NamedLink[], consequence: string): Promise<boolean> {
  const body = (
    <>
      {consequence}
      <LinkNames links={links} />
    </>
  );
  return confirm({ title: `${action} ${nameOf(links)}?`, body, action, danger: true });
}

export function confirmDeletion(links: NamedLink[]): Promise<boolean> {
  return ask(
    "Delete",
    links,
    "A deleted link stops redirecting at once. You can recover it from the trash, with its history and clicks.",
  );
}

export function announceDeletion(links: NamedLink[]): void {
  toast(`Deleted ${nameOf(links)}`, "ok", { undo: () => void recover(links) });
}

/** `verb` is the change in the past tense, such as "Erased". */
export function announceRefusals({ refused }: Outcome, verb: string): void {
  if (refused.length === 0) return;
  const reasons = [...new Set(refused.map(({ message }) => message))].join(" ");
  toast(`${nameOf(refused.map(({ link }) => link))} could not be ${verb.toLowerCase()}. ${reasons}`, "error");
}

function announce(links: NamedLink[], outcome: Outcome, verb: string): void {
  const done = links.filter(({ id }) => outcome.changed.has(id));
  if (done.length > 0) toast(`${verb} ${nameOf(done)}`);
  announceRefusals(outcome, verb);
}

export async function recover(links: NamedLink[]): Promise<void> {
  const outcome = await inBatches(links, RecoverLinksDocument, {});
  announce(links, outcome, "Recovered");
  recoveries.set(recoveries.get() + 1);
}

export function confirmErasure(links: NamedLink[]): Promise<boolean> {
  return ask(
    "Erase",
    links,
    "This cannot be undone. An erased link loses its settings, history and clicks, and its address can never be used again.",
  );
}

export async function erase(links: NamedLink[]): Promise<void> {
  const outcome = await inBatches(links, EraseLinksDocument, {});
  announce(links, outcome, "Erased");
}
