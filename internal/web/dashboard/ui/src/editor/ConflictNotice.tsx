import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { LinkSettingsFragment } from "../api/operations";
import { formatList } from "../kit/format";
import { Notice } from "../kit/Notice";
import { ChangeList } from "./ChangeList";
import { changeOf, changesBetween } from "./changes";
import { type Draft, draftOf } from "./draft";
import { conflictingFields } from "./merge";

interface Props {
  /** The link as it was when the editing began. */
  before: LinkSettingsFragment;
  link: LinkSettingsFragment;
  draft: Draft;
}

export function ConflictNotice({ before, link, draft }: Props): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => box.current?.scrollIntoView({ block: "nearest" }), [link.revision]);

  const fields: string[] = conflictingFields(draftOf(before), draft, draftOf(link));
  if (link.hasPassword && !before.hasPassword && draft.password) fields.push("password");
  const contested = fields.map((field) => changeOf(field, before, link).label);
  return (
    <div ref={box} role="alert">
      <Notice tone="warn" title="This link was changed while you were editing it">
        <p>
          Your changes are not saved yet. The form now has both yours and the new ones: check it, and save.
        </p>
        {contested.length > 0 && (
          <p>
            <strong>
              You also changed {formatList(contested)}, where saving puts your value in place of the new one.
            </strong>
          </p>
        )}
        <ChangeList changes={changesBetween(before, link)} />
      </Notice>
    </div>
  );
}
