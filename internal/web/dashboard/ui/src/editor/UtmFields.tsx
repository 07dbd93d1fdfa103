import type { JSX } from "preact";
import type { Problems } from "../api/problems";
import { TextField } from "../kit/TextField";
import { sentence } from "../kit/format";
import { type UtmDraft, utmNames } from "./draft";

interface Props {
  utm: UtmDraft;
  onUtm: (utm: UtmDraft) => void;
  problems: Problems;
}

export function UtmFields({ utm, onUtm, problems }: Props): JSX.Element {
  return (
    <div class="fields">
      {utmNames.map((name) => (
        <TextField
          key={name}
          label={sentence(name)}
          placeholder={`utm_${name}`}
          autocapitalize="off"
          value={utm[name]}
          onValue={(value) => onUtm({ ...utm, [name]: value })}
          error={problems.at(`utm.${name}`)}
        />
      ))}
    </div>
  );
}
